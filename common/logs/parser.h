// From an event to its template, its source, its time and its values.
#pragma once

#include "common/logs/log_value.h"
#include "common/logs/miner.h"
#include "common/logs/splitter.h"

// Its spans are valid until the parser or the event's splitter is next used.
struct log_record {
    uint32_t template;              // TEMPLATE_NONE if there is none and none was to be added
    struct span name;               // of the template, or the one that it would have had
    struct span host, program, key; // each empty if the line has none
    struct span process;            // the id of its process, thread or request; or empty
    uint32_t owner;                 // a hash of `program`; 0 if that is empty
    struct stamp stamp;
    enum level level;
    bool trouble; // by its level or its words
    struct log_values values;
};

// It holds only what it can work out again, so it is not saved.
struct log_parser;

// `miner` must outlive it; it may be NULL for a parser that only finds stamps. `key_field` is
// copied, and may be empty.
struct log_parser *log_parser_new(struct miner *miner, struct span key_field);
void log_parser_free(struct log_parser *parser);

// With `learn`, it adds a template where none fits, and counts the event.
void log_parser_read(struct log_parser *parser, const struct log_event *event, bool learn,
                     struct log_record *record);
// Only the stamp, for which it needs no miner. `log_clock_advance` makes a time of it.
struct stamp log_parser_stamp(struct log_parser *parser, const struct log_event *event);
// Call this after `miner_keep` or `miner_forget`.
void log_parser_reset(struct log_parser *parser);
size_t log_parser_bytes(const struct log_parser *parser);
