// The symbols that followed one context, with their counts, in the order in which they first did.
// An entry keeps its position until the row is tidied, but the row moves when it grows.
#pragma once

#include "daemon/math/counts/rows/digest.h"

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
    symbol_id symbol = (symbol_id)(link.bits >> 1);
    *spare = (struct row){.total = size,
                          .tags = size * hash_tag(symbol_hash(symbol)),
                          .size = size,
                          .stride = 1,
                          .first = {.symbol = symbol, .count = 1}};
    return spare;
}

static inline uint64_t row_measure_of(const struct row *row, enum measure measure, symbol_id symbol)
{
    uint32_t at = row_find(row, symbol);
    return at == ROW_ABSENT ? 0 : row_measure(row, measure, at);
}

static inline uint64_t row_count_of(const struct row *row, symbol_id symbol)
{
    return row_measure_of(row, MEASURE_COUNT, symbol);
}

// Gives a symbol that the row lacks an entry with a count of 1, and returns its position.
uint32_t row_append(struct row_usage *usage, union link *link, unsigned kind, symbol_id symbol);
// The row of a link that is not empty, allocated if it was lone.
struct row *row_open(struct row_usage *usage, union link *link);
// `row_raise`, for any row.
uint64_t row_raise_slowly(struct row_usage *usage, union link *link, uint32_t at, uint32_t amount);

// Adds to a count, and returns the old one. Takes a link that has a row.
ALWAYS_INLINE uint64_t row_raise(struct row_usage *usage, union link *link, uint32_t at,
                                 uint32_t amount)
{
    struct row *row = link->row;
    union cell *entry = row_entry(row, at);
    uint32_t count = entry->count;
    if (__builtin_expect(row->wide || row->digested || count + amount < amount, false))
        return row_raise_slowly(usage, link, at, amount);
    entry->count = count + amount;
    row->total += amount;
    row->above_one += count == 1;
    row->above_two += (count <= 2) & (count + amount > 2);
    return count;
}

ALWAYS_INLINE void row_raise_plain(struct row *row, uint32_t at, uint32_t amount)
{
    *row_plain(row, at) += amount;
    if (__builtin_expect(row->digested, false))
        digests_note(row, MEASURE_PLAIN, at, amount);
}

// These edits take a row without digests, and may leave counts of 0 until `row_tidy`.

// Stops at the most that the row can hold without moving.
void row_set_count(struct row *row, uint32_t at, uint64_t count);
// Adds to a symbol's count, and to its plain count if it has one. Returns whether it had an entry.
bool row_add(struct row_usage *usage, union link *link, unsigned kind, symbol_id symbol,
             uint64_t count, uint64_t plain);
// Drops the entries with a count of 0, whose links must be empty.
void row_tidy(struct row_usage *usage, union link *link);

// Frees the row, but not those that it links to.
void row_free(struct row_usage *usage, union link *link);
// The most that one new entry costs, averaged over the life of its row.
size_t row_entry_cost(unsigned kind);
// The most that this many new entries cost beyond that, by making the present rows grow.
size_t row_growth(const struct row_usage *usage, size_t entries);
