// A splitter, a parser and a miner, for tests that read lines.
#pragma once

#include "common/logs/parser.h"

struct rig {
    struct miner *miner;
    struct log_parser *parser;
    struct log_splitter *splitter;
};

// Its key field is "req.id".
struct rig rig_new(void);
void rig_free(struct rig rig);
// Reads all of `text`, and returns its last event.
struct log_record rig_read(struct rig rig, const char *text, bool learn);
void assert_span(struct span found, const char *expected);
