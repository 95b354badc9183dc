// Finds a symbol's position in a row. A short row has a byte of each symbol's hash, its tag, in
// one word, and compares them all at once. A longer one has a hash table, at most half full.
#pragma once

#include "daemon/math/counts/rows/layout.h"

enum { MAX_NARROW_BITS = 16 };

// Probed linearly. A slot holds a position plus one, under more bits of the hash. It has 16 bits
// while those are enough, and 32 after.
struct index {
    struct digest *digests[MEASURES];
    // A large table takes over from the old one a little with each insertion, and so without a
    // pause. Until then, `unmoved` entries are only in the old one.
    struct index *old;
    uint32_t unmoved;
    uint32_t slots[];
};

static inline uint32_t symbol_hash(symbol_id symbol)
{
    return symbol * 0x9e3779b1U;
}

// Never 0, which is the tag of no entry.
static inline uint64_t hash_tag(uint32_t hash)
{
    return hash >> 25 | 0x80;
}

static inline uint32_t hash_home(uint32_t hash, unsigned bits)
{
    return (uint32_t)((uint64_t)hash << bits >> 32);
}

static inline uint32_t slot_get(const struct index *index, unsigned bits, uint32_t at)
{
    return bits > MAX_NARROW_BITS ? index->slots[at] : ((const uint16_t *)index->slots)[at];
}

// A slot without its position.
static inline uint32_t slot_mark(uint32_t hash, unsigned bits)
{
    return bits > MAX_NARROW_BITS ? hash << bits : (hash << bits) & UINT16_MAX;
}

// What the index alone says: the position is `at` if that holds the symbol, and otherwise
// there is none if `final`. If not, it takes `index_probe`. `at` is 0 or an entry's position.
struct guess {
    uint32_t at;
    bool final;
};

ALWAYS_INLINE struct guess guess_short(const struct row *row, symbol_id symbol)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t difference = row->tags ^ hash_tag(symbol_hash(symbol)) * ones;
    uint64_t matches = (difference - ones) & ~difference & ones << 7;
    return (struct guess){(uint32_t)__builtin_ctzll(matches | !matches) / 8, !matches};
}

ALWAYS_INLINE struct guess guess_long(const struct row *row, symbol_id symbol)
{
    unsigned bits = row->index_bits;
    uint32_t hash = symbol_hash(symbol), mask = (1U << bits) - 1, mark = slot_mark(hash, bits);
    for (uint32_t at = hash_home(hash, bits);; at = (at + 1) & mask) {
        uint32_t slot = slot_get(row->index, bits, at), position = slot ^ mark;
        uint32_t used = -(uint32_t)(slot != 0);
        if ((position & used) <= mask)
            return (struct guess){(position - 1) & used, !slot && bits <= MAX_NARROW_BITS};
    }
}

ALWAYS_INLINE struct guess index_guess(const struct row *row, symbol_id symbol)
{
    return row->index_bits ? guess_long(row, symbol) : guess_short(row, symbol);
}

// Takes a long row.
static inline void index_prefetch(const struct row *row, symbol_id symbol)
{
    size_t home = hash_home(symbol_hash(symbol), row->index_bits);
    __builtin_prefetch((const uint16_t *)row->index->slots +
                       (home << (row->index_bits > MAX_NARROW_BITS)));
}

uint32_t index_probe(const struct row *row, symbol_id symbol) __attribute__((pure));

// The position of `symbol`, or ROW_ABSENT.
ALWAYS_INLINE uint32_t row_find(const struct row *row, symbol_id symbol)
{
    struct guess guess = index_guess(row, symbol);
    if (guess.final)
        return ROW_ABSENT;
    return row_symbol(row, guess.at) == symbol ? guess.at : index_probe(row, symbol);
}

// Enters the row's last entry.
void index_append(struct row *row);
// Makes the index fit the row's shape. The row has no digest.
void index_fit(struct row *row);
void index_free(struct row *row);
// The most that it takes at this shape, without digests.
size_t index_bytes(unsigned shape);
