// The rows of a table, held compactly until they are put in order and made into chunks.
#pragma once

#include "client/cli/reader/reader.h"
#include "client/cli/reader/table/time_column.h"
#include "common/base/vocab.h"

struct event_row {
    struct row_time time;
    uint32_t sequence; // the number of its key, or without keys of its file
    uint32_t item;     // the number of its symbol, or of its row of `values`
    uint32_t label;
    uint32_t line;
};

struct sequence_progress {
    uint32_t line;   // of its first row
    uint64_t length; // in rows that have been taken
};

// Set `width`, make the vocabularies that are wanted, and zero the rest.
struct event_rows {
    size_t width;                          // of a row of values; 0 for symbols
    struct vocab *keys, *symbols, *labels; // each NULL without its column
    ARRAY(struct event_row) rows;
    double_array values;

    size_t taken;                             // rows that have gone into chunks
    ARRAY(struct sequence_progress) progress; // by sequence
};

// Brings each sequence's rows together, in the order in which the sequences first appear.
void event_rows_group(struct event_rows *rows, size_t sequences);
// Then sorts each sequence by time, with ties as they stand.
void event_rows_sort(struct event_rows *rows, enum date_order order);
bool event_rows_are_sorted(const struct event_rows *rows, enum date_order order);
// How many of the grouped rows make the next chunk: whole sequences, or else part of one.
size_t event_rows_cut(const struct event_rows *rows, bool *whole);

// Gives the chunk the next `count` rows, with a run wherever the sequence changes.
void event_rows_take(struct event_rows *rows, size_t count, struct chunk *chunk);
// Gives it an empty run for each of some sequences from `first` on. Returns the next one.
size_t event_rows_take_ends(const struct event_rows *rows, size_t first, struct chunk *chunk);
// Drops the rows, and keeps what is known of their sequences.
void event_rows_clear(struct event_rows *rows);
void event_rows_free(struct event_rows *rows);
