#include "daemon/math/hmm/tagger/crosstab.h"

void crosstab_init(struct crosstab *table)
{
    *table = (struct crosstab){.keys = vocab_new()};
    ARRAY_EXTEND(table->cells, 1);
}

void crosstab_release(struct crosstab *table)
{
    vocab_free(table->keys);
    ARRAY_FREE(table->rows);
    ARRAY_FREE(table->cells);
}

uint64_t crosstab_add(struct crosstab *table, struct span key, uint32_t state, uint64_t count)
{
    symbol_id id = vocab_add(table->keys, key);
    ARRAY_EXTEND(table->rows, (size_t)id + 1);
    ARRAY_RESERVE(table->cells, 1);
    struct crosstab_cell *cells = table->cells.items;
    table->rows.items[id].total += count;

    // Lists are in the order of states, so that equal counts make equal lists.
    uint32_t *link = &table->rows.items[id].first;
    while (*link && cells[*link].state < state)
        link = &cells[*link].next;
    if (*link && cells[*link].state == state) {
        cells[*link].count += count;
        return cells[*link].count - count;
    }
    cells[table->cells.count] = (struct crosstab_cell){count, state, *link};
    *link = (uint32_t)table->cells.count++;
    return 0;
}

size_t crosstab_bytes(const struct crosstab *table)
{
    return vocab_bytes(table->keys) + ARRAY_BYTES(table->rows) + ARRAY_BYTES(table->cells);
}
