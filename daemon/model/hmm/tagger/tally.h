// How often each key went with each state. Sparse, since most keys meet few of the states.
#pragma once

#include "vocab.h"

struct tally_cell {
    uint64_t count;
    uint32_t state, next;
};

struct tally_row {
    uint64_t total;
    uint32_t first;
};

struct tally {
    struct vocab *keys;
    ARRAY(struct tally_row) rows;   // by the number of the key
    ARRAY(struct tally_cell) cells; // linked by place; place 0 ends every list
};

#define TALLY_EACH(cell, tally, key)                                                               \
    for (const struct tally_cell *(cell) = &(tally)->cells.items[(tally)->rows.items[key].first];  \
         (cell) != (tally)->cells.items; (cell) = &(tally)->cells.items[(cell)->next])

void tally_init(struct tally *tally);
void tally_release(struct tally *tally);
// Returns whether the pair is new.
bool tally_add(struct tally *tally, struct span key, uint32_t state, uint64_t count);
size_t tally_bytes(const struct tally *tally);
