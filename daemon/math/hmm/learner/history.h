// The latest symbols that tracks have handed over, and the batches in which they are learned.
//
// Sequences arrive in pieces, and each piece is learned alone: one that starts midway starts from
// the long-run belief. That costs little (Ryden's split-data likelihood is consistent), and frees
// the tracks from holding beliefs, so any model can learn any piece at any time.
#pragma once

#include "common/base/archive.h"
#include "common/base/symbol.h"

// To all but the emitter, every vector of numbers is this one symbol.
enum { ANY_NUMBERS = 0 };

enum { WINDOW = 256, MAX_BATCH = 2 * WINDOW };

struct piece {
    uint32_t length;
    bool starts, ends; // whether its sequence does
};

struct minibatch {
    uint32_t length, distinct, piece_count;
    symbol_id symbols[MAX_BATCH]; // the distinct ones
    uint32_t index[MAX_BATCH];    // into `symbols`, for each position
    struct piece pieces[MAX_BATCH];
    double_array numbers; // a vector for each position; the batch's user zeroes and frees it
};

// A zeroed history is empty.
struct history {
    id_array entries;     // symbols, and marks between the pieces
    uint32_t width;       // of the numbers
    double_array numbers; // a vector for each entry
    uint64_t written;     // entries ever added
    size_t fresh, replay; // where the next batch of each kind begins
    bool partial;         // it no longer holds all that was learned
};

// `joins` says that the piece continues the one added last.
void history_add(struct history *history, const symbol_id *symbols, const double *numbers,
                 struct piece piece, bool joins);
// How many entries have not been read yet.
size_t history_unread(const struct history *history);
// Either may give an empty batch. Replays go round and round the history.
void history_read(struct history *history, struct minibatch *batch);
void history_replay(struct history *history, struct minibatch *batch);

void history_renumber(struct history *history, struct symbol_map map);
// Wipes and frees the entries.
void history_purge(struct history *history);
size_t history_max_bytes(uint32_t width);
void history_save(const struct history *history, struct writer *writer);
void history_load(struct history *history, struct reader *reader, uint32_t symbol_limit);
