// The symbols that followed one context, most frequent first. An increment is one swap, and long
// rows carry a hash index. A row is a single allocation, which moves when it grows.
#pragma once

#include "symbol.h"

#define ROW_ABSENT UINT32_MAX

enum { ROW_SHAPES = 60, ROW_FIRST_INDEXED_SHAPE = 5 };

// Where a row is held. Zeroed, it is an empty row. Most of the longest contexts occur only once,
// so a lone symbol with a count of 1 and no link of its own is kept in the link, as an odd number.
union link {
    uint64_t bits;
    struct row *row;
};

// An entry is `stride` cells: the symbol and its count, then the link to the longer context if
// the row is inner, then the upper half of the count if the row is wide.
union cell {
    struct {
        symbol_id symbol;
        uint32_t count;
    };
    union link link;
    uint64_t upper;
};

struct row {
    uint64_t total;
    uint32_t size;
    uint32_t ones, twos; // entries with these counts
    uint8_t shape;       // gives the capacity and the size of the index
    uint8_t stride;
    bool wide;
    bool inner : 1;
    bool edited : 1;     // out of order until `row_tidy`
    union cell cells[1]; // the entries, then the index
};

// The memory that a set of rows takes.
struct row_usage {
    size_t bytes;
    uint32_t rows[ROW_SHAPES];
};

static inline bool link_is_lone(union link link)
{
    return link.bits & 1;
}

// Whether `link.row` may be used.
static inline bool link_has_row(union link link)
{
    return link.bits && !link_is_lone(link);
}

// Any link as a row to read, which `spare` holds if the link has none.
static inline const struct row *row_view(union link link, struct row *spare)
{
    if (link_has_row(link))
        return link.row;
    uint32_t size = link_is_lone(link);
    *spare = (struct row){.total = size, .size = size, .ones = size, .stride = 1};
    spare->cells[0] = (union cell){.symbol = (symbol_id)(link.bits >> 1), .count = 1};
    return spare;
}

static inline union cell *row_entry(const struct row *row, uint32_t at)
{
    return (union cell *)row->cells + (size_t)at * row->stride;
}

static inline symbol_id row_symbol(const struct row *row, uint32_t at)
{
    return row_entry(row, at)->symbol;
}

static inline uint64_t row_count(const struct row *row, uint32_t at)
{
    const union cell *entry = row_entry(row, at);
    if (__builtin_expect(row->wide, false))
        return entry[row->stride - 1].upper << 32 | entry->count;
    return entry->count;
}

// Inner rows only. Valid until this row changes.
static inline union link *row_link(const struct row *row, uint32_t at)
{
    return &row_entry(row, at)[1].link;
}

// 1, 2, 4, 6, 8, 12, 16, 24...
static inline uint32_t shape_capacity(unsigned shape)
{
    return shape < 2 ? shape + 1 : (2 + (shape & 1)) << (shape >> 1);
}

static inline unsigned shape_index_bits(unsigned shape)
{
    return shape / 2 + 2;
}

static inline bool row_is_indexed(const struct row *row)
{
    return row->shape >= ROW_FIRST_INDEXED_SHAPE;
}

// The index is probed linearly. A slot holds a position plus one, under spare bits of the hash.
struct probe {
    uint32_t *slots;
    uint32_t mask, at, tag;
};

static inline struct probe row_probe(const struct row *row, symbol_id symbol)
{
    unsigned bits = shape_index_bits(row->shape);
    uint32_t hash = symbol * 0x9e3779b1U;
    uint32_t capacity = (2U + (row->shape & 1)) << (bits - 2);
    return (struct probe){(uint32_t *)row_entry(row, capacity), (1U << bits) - 1,
                          hash >> (32 - bits), hash << bits};
}

// The position of `symbol`, or ROW_ABSENT.
static inline uint32_t row_find(const struct row *row, symbol_id symbol)
{
    if (!row_is_indexed(row)) {
        for (uint32_t at = 0; at < row->size; at++)
            if (row_symbol(row, at) == symbol)
                return at;
        return ROW_ABSENT;
    }
    struct probe probe = row_probe(row, symbol);
    for (uint32_t slot; (slot = probe.slots[probe.at]); probe.at = (probe.at + 1) & probe.mask)
        if ((slot ^ probe.tag) <= probe.mask && row_symbol(row, (slot & probe.mask) - 1) == symbol)
            return (slot & probe.mask) - 1;
    return ROW_ABSENT;
}

static inline uint64_t row_count_of(const struct row *row, symbol_id symbol)
{
    uint32_t at = row_find(row, symbol);
    return at == ROW_ABSENT ? 0 : row_count(row, at);
}

// An entry after an increment.
struct bump {
    uint32_t at;
    uint64_t count;
};

// The cases of `row_increment` that add or move an entry.
struct bump row_admit(struct row_usage *usage, union link *link, bool inner, symbol_id symbol);
struct bump row_promote(struct row_usage *usage, union link *link, uint32_t at);

static inline struct bump row_increment(struct row_usage *usage, union link *link, bool inner,
                                        symbol_id symbol)
{
    struct row *row = link->row;
    uint32_t at = link_has_row(*link) ? row_find(row, symbol) : ROW_ABSENT;
    if (at == ROW_ABSENT)
        return row_admit(usage, link, inner, symbol);
    union cell *entry = row_entry(row, at);
    uint32_t count = entry->count, above = row_entry(row, at - (at > 0))->count + (at == 0);
    if (count < 3 || above <= count || row->wide)
        return row_promote(usage, link, at);
    row->total++;
    return (struct bump){at, ++entry->count};
}

// Editing leaves a row fit for finding and further edits, until `row_tidy`.

// The row of a link that is not empty, allocated if it was lone.
struct row *row_open(struct row_usage *usage, union link *link);
// Stops at the most that the row can hold without moving.
void row_set_count(struct row *row, uint32_t at, uint64_t count);
// Adds to a symbol's count, and returns whether it had an entry.
bool row_add(struct row_usage *usage, union link *link, bool inner, symbol_id symbol,
             uint64_t amount);
// Sorts, keeping the order of ties, and drops the zeros, whose links must be empty.
void row_tidy(struct row_usage *usage, union link *link);

// Frees the row, but not those that it links to.
void row_free(struct row_usage *usage, union link *link);
// The most that one new entry costs, averaged over the life of its row.
size_t row_entry_cost(bool inner);
// The most that growing this many of the present rows costs, beyond `row_entry_cost`.
size_t row_growth(const struct row_usage *usage, size_t rows);
