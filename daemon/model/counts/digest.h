// What queries need of a long row by one measure: its heaviest entries, and a tree of the sums and
// maxima of its blocks. It is made in one pass when first needed, and kept up to date from then on,
// so that learning pays nothing for rows that nobody asks about. It depends on the row alone, and
// not on when it was made.
#pragma once

#include "counts/heap.h"
#include "counts/index.h"

// A row by one measure.
struct column {
    const struct row *row;
    enum measure measure;
    const struct digest *digest; // NULL for a row of one block
};

struct column column_of(struct row_usage *usage, const struct row *row, enum measure measure);
uint64_t column_total(const struct column *column);
// The position at which the running sum of the values, each less `offset`, passes `target`.
uint32_t column_locate(const struct column *column, double offset, double target);

// After an entry's value has risen by one.
void digests_note(struct row *row, enum measure measure, uint32_t at);
// Before any other change.
void digests_drop(struct row_usage *usage, struct row *row);

// Goes through a column from its heaviest entries down: first those of the head, one by one, and
// then all of them, by blocks. Zeroed but for `column`, it is at the start. The user frees
// `frontier`.
struct descent {
    const struct column *column;
    uint32_t steps;
    weight_heap frontier;
};

struct stretch {
    uint32_t first, size;
};

// The greatest value that an entry not yet given can have; 0 at the end.
uint64_t descent_bound(const struct descent *descent);
// Takes a descent whose bound is positive.
struct stretch descent_next(struct descent *descent);
