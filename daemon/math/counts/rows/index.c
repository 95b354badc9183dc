#include "daemon/math/counts/rows/index.h"

// This empties an old table well before the new one is full.
enum { MOVES_PER_INSERTION = 4 };

static unsigned shape_bits(unsigned shape)
{
    return shape < FIRST_LONG_SHAPE ? 0 : shape / 2 + 3;
}

static size_t table_bytes(unsigned bits)
{
    size_t slot = bits > MAX_NARROW_BITS ? sizeof(uint32_t) : sizeof(uint16_t);
    return sizeof(struct index) + (slot << bits);
}

size_t index_bytes(unsigned shape)
{
    unsigned bits = shape_bits(shape);
    return (bits ? table_bytes(bits) + 16 : 0) +
           (bits > MAX_NARROW_BITS ? table_bytes(bits - 1) : 0);
}

static inline uint32_t table_find(const struct index *index, unsigned bits, const struct row *row,
                                  symbol_id symbol)
{
    uint32_t hash = symbol_hash(symbol), mask = (1U << bits) - 1, mark = slot_mark(hash, bits);
    for (uint32_t at = hash_home(hash, bits), slot; (slot = slot_get(index, bits, at));
         at = (at + 1) & mask)
        if ((slot ^ mark) <= mask && row_symbol(row, (slot & mask) - 1) == symbol)
            return (slot & mask) - 1;
    return ROW_ABSENT;
}

static inline void table_insert(struct row *row, uint32_t position)
{
    unsigned bits = row->index_bits;
    uint32_t hash = symbol_hash(row_symbol(row, position)), at = hash_home(hash, bits);
    while (slot_get(row->index, bits, at))
        at = (at + 1) & ((1U << bits) - 1);
    uint32_t slot = slot_mark(hash, bits) | (position + 1);
    if (bits > MAX_NARROW_BITS)
        row->index->slots[at] = slot;
    else
        ((uint16_t *)row->index->slots)[at] = (uint16_t)slot;
}

static inline bool is_moving(const struct row *row)
{
    return row->index_bits > MAX_NARROW_BITS && row->index->old;
}

uint32_t index_probe(const struct row *row, symbol_id symbol)
{
    if (!row->index_bits) {
        for (uint32_t at = 0; at < row->size; at++)
            if (row_symbol(row, at) == symbol)
                return at;
        return ROW_ABSENT;
    }
    uint32_t at = table_find(row->index, row->index_bits, row, symbol);
    if (at == ROW_ABSENT && is_moving(row))
        return table_find(row->index->old, row->index_bits - 1U, row, symbol);
    return at;
}

// The earliest entries go first, since they are the most often sought.
static void move_some(struct row *row)
{
    struct index *index = row->index;
    uint32_t old_size = 1U << (row->index_bits - 2);
    for (int i = 0; i < MOVES_PER_INSERTION; i++)
        table_insert(row, old_size - index->unmoved--);
    if (!index->unmoved) {
        free(index->old);
        index->old = NULL;
    }
}

void index_append(struct row *row)
{
    uint32_t at = row->size - 1;
    if (!row->index_bits) {
        row->tags |= hash_tag(symbol_hash(row_symbol(row, at))) << 8 * at;
        return;
    }
    table_insert(row, at);
    if (is_moving(row))
        move_some(row);
}

void index_fit(struct row *row)
{
    unsigned bits = shape_bits(row->shape);
    if (bits == row->index_bits)
        return;
    struct index *index = mem_new(1, table_bytes(bits));
    if (bits > MAX_NARROW_BITS && row->size) {
        index->old = row->index;
        index->unmoved = row->size;
    } else {
        index_free(row);
    }
    row->index = index;
    row->index_bits = (uint8_t)bits;
    for (uint32_t at = index->unmoved; at < row->size; at++)
        table_insert(row, at);
}

void index_free(struct row *row)
{
    if (!row->index_bits)
        return;
    free(row->index->old);
    free(row->index);
}
