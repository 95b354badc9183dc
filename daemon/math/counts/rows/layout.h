// How a row lies in memory, and how to read it by position.
#pragma once

#include <stddef.h>

#include "common/base/symbol.h"

#define ROW_ABSENT UINT32_MAX
#define ALWAYS_INLINE static inline __attribute__((always_inline))

// Where a row is held. Zeroed, it is an empty row. Most of the longest contexts occur only once,
// so a bare row of one symbol with a count of 1 is kept in the link itself, as an odd number.
union link {
    uint64_t bits;
    struct row *row;
};

// What a row's entries hold, each in a cell of its own, after the symbol and its count.
enum row_kind {
    ROW_BARE = 0,
    ROW_LINKED = 1, // the link to the longer context
    ROW_PLAIN = 2,  // how often the symbol came, which Kneser-Ney's count does not tell
};

enum measure { MEASURE_COUNT, MEASURE_PLAIN, MEASURES };

union cell {
    struct {
        symbol_id symbol;
        uint32_t count;
    };
    union link link;
    uint64_t plain;
};

// One allocation holds the header, the entries and, once a count has passed 32 bits, the upper
// halves of the counts.
struct row {
    uint64_t total;
    union {
        uint64_t tags;       // of a short row
        struct index *index; // of a longer one
    };
    uint32_t size;
    uint32_t above_one, above_two; // entries with a greater count
    uint8_t shape;                 // gives the capacity
    uint8_t stride;                // cells in an entry
    uint8_t index_bits;            // the logarithm of the number of slots; 0 for a short row
    uint8_t kind : 2;
    bool wide : 1;     // has the upper halves
    bool digested : 1; // has a digest to keep up to date
    bool edited : 1;   // may hold counts of 0
    union cell first;  // gives a bare row on the stack room for one entry
};

// The memory that a set of rows takes.
enum { ROW_SHAPES = 56, FIRST_LONG_SHAPE = 4 };
struct row_usage {
    size_t bytes;
    uint32_t rows[ROW_SHAPES];
};

static inline unsigned kind_stride(unsigned kind)
{
    return 1 + (kind & ROW_LINKED) + kind / ROW_PLAIN;
}

// 1, 3, 5, 8, 12, 16, 24, 32...
static inline uint32_t shape_capacity(unsigned shape)
{
    return shape < 3 ? 2 * shape + 1 : (3 + (shape & 1)) << (shape >> 1);
}

static inline union cell *row_entry(const struct row *row, uint32_t at)
{
    return (union cell *)((char *)row + offsetof(struct row, first)) + (size_t)at * row->stride;
}

static inline uint32_t *row_uppers(const struct row *row)
{
    return (uint32_t *)row_entry(row, shape_capacity(row->shape));
}

static inline symbol_id row_symbol(const struct row *row, uint32_t at)
{
    return row_entry(row, at)->symbol;
}

static inline uint64_t row_count(const struct row *row, uint32_t at)
{
    uint64_t upper = __builtin_expect(row->wide, false) ? row_uppers(row)[at] : 0;
    return upper << 32 | row_entry(row, at)->count;
}

// Valid until this row changes.
static inline union link *row_link(const struct row *row, uint32_t at)
{
    return &row_entry(row, at)[1].link;
}

static inline uint64_t *row_plain(const struct row *row, uint32_t at)
{
    return &row_entry(row, at)[row->stride - 1].plain;
}

static inline uint64_t row_measure(const struct row *row, enum measure measure, uint32_t at)
{
    return measure == MEASURE_PLAIN ? *row_plain(row, at) : row_count(row, at);
}
