// Goes through a column from its heaviest entry down, leaving out the zeros. Given a prefix, it
// also leaves out nearly all the symbols that lack it.
#pragma once

#include "common/base/vocab.h"
#include "daemon/math/counts/rows/digest.h"
#include "daemon/math/counts/weight_queue.h"

// The user frees `frontier`.
struct descent {
    const struct column *column;
    // With a prefix: the digest's marks, and the plane and the mark to look for.
    const struct vocab *vocab;
    struct marks *marks;
    unsigned plane;
    uint8_t mark;

    uint32_t read_head;
    bool in_tree;
    weight_queue frontier;
};

void descent_begin(struct descent *descent, const struct column *column);
// To be called before the first step, with the same vocabulary every time.
void descent_narrow(struct descent *descent, struct row_usage *usage, const struct vocab *vocab,
                    struct span prefix);
// The greatest value that an entry not yet given can have; 0 at the end.
uint64_t descent_bound(const struct descent *descent);
// Takes a descent whose bound is positive, and does a bounded piece of work. Returns a position,
// perhaps for the second time, or ROW_ABSENT.
uint32_t descent_step(struct descent *descent);
