// What queries need of a long row by one measure: its heaviest entries, and a tree of the sums and
// maxima of its blocks. It is made in one pass when first needed, and kept up to date from then on,
// so that learning pays nothing for rows that nobody asks about. It depends on the row alone, and
// not on when it was made.
#pragma once

#include "daemon/math/counts/rows/index.h"

enum { DIGEST_BITS = 4, DIGEST_BLOCK = 1 << DIGEST_BITS, DIGEST_HEAD = 24, MAX_DIGEST_HEIGHT = 7 };

struct node {
    uint64_t sum, most;
};

// Height 0 is the row itself. A node covers a block of the height below. The top is one block.
struct digest {
    size_t bytes;
    struct marks *marks; // for descents with a prefix, which make them; one allocation
    uint64_t total;
    unsigned height;
    uint32_t first_node[MAX_DIGEST_HEIGHT + 1];
    uint32_t head_size, head[DIGEST_HEAD]; // positions by value, the earliest first among ties
    struct node nodes[];
};

// A row by one measure.
struct column {
    const struct row *row;
    enum measure measure;
    struct digest *digest; // NULL for a row of one block
};

// How many nodes at this height cover `entries`.
static inline uint32_t digest_width(uint32_t entries, unsigned height)
{
    return entries ? ((entries - 1) >> DIGEST_BITS * height) + 1 : 0;
}

static inline unsigned column_height(const struct column *column)
{
    return column->digest ? column->digest->height : 0;
}

static inline struct node column_node(const struct column *column, unsigned height, uint32_t at)
{
    if (height && column->digest)
        return column->digest->nodes[column->digest->first_node[height] + at];
    uint64_t value = row_measure(column->row, column->measure, at);
    return (struct node){value, value};
}

struct column column_of(struct row_usage *usage, const struct row *row, enum measure measure);
uint64_t column_total(const struct column *column);
// The position at which the running sum of the values, each less `offset`, passes `target`.
uint32_t column_locate(const struct column *column, double offset, double target);

// After an entry's value has risen by `amount`.
void digests_note(struct row *row, enum measure measure, uint32_t at, uint32_t amount);
// Before any other change.
void digests_drop(struct row_usage *usage, struct row *row);
