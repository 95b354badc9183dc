// The state of the log source: its templates, each with its symbol, and its compiled patterns.
#pragma once

#include "common/logs/interleaving.h"
#include "common/logs/parser.h"
#include "common/logs/pattern.h"
#include "daemon/model/source/source.h"

struct templates {
    struct vocab *vocab; // the model's
    struct miner *miner;
    struct log_parser *parser;
    id_array ids;              // of each template, in that vocabulary
    struct pattern *key, *end; // NULL unless they are set
    bool keys_given;           // by a pattern or a field
    struct interleaving interleaving;
};

// Parses an event, and returns its symbol.
symbol_id templates_read(struct templates *templates, const struct log_event *event, bool learn,
                         struct log_record *record);
// The record's process, if that is to name its sequence; otherwise empty.
struct span templates_process(struct templates *templates, const struct log_record *record,
                              bool learn);

// The operations of the source that work on its state.
void *templates_new(const struct settings *settings, struct vocab *vocab, struct status *status);
void templates_free(void *state);
void templates_describe(const void *state, struct span symbol, byte_array *text);
void templates_list(const void *state, template_rows *rows);
void templates_match(void *state, const void *other, symbol_id *to);
void templates_prune(void *state, struct symbol_map map);
void templates_forget(void *state, const struct secret *secret);
size_t templates_bytes(const void *state);
void templates_save(const void *state, struct writer *writer);
void templates_load(void *state, struct reader *reader);
