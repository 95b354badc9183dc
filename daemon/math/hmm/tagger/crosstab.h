// How often each key went with each state. Sparse, since most keys meet few of the states.
#pragma once

#include "common/base/vocab.h"

struct crosstab_cell {
    uint64_t count;
    uint32_t state, next;
};

struct crosstab_row {
    uint64_t total;
    uint32_t first;
};

struct crosstab {
    struct vocab *keys;
    ARRAY(struct crosstab_row) rows;   // by the number of the key
    ARRAY(struct crosstab_cell) cells; // linked by place; place 0 ends every list
};

// These walk the cells of a key, and give NULL after the last.
static inline const struct crosstab_cell *crosstab_first(const struct crosstab *table,
                                                         symbol_id key)
{
    return key == SYMBOL_UNKNOWN ? NULL : &table->cells.items[table->rows.items[key].first];
}

static inline const struct crosstab_cell *crosstab_next(const struct crosstab *table,
                                                        const struct crosstab_cell *cell)
{
    return cell->next ? &table->cells.items[cell->next] : NULL;
}

void crosstab_init(struct crosstab *table);
void crosstab_release(struct crosstab *table);
// Returns what the count was before.
uint64_t crosstab_add(struct crosstab *table, struct span key, uint32_t state, uint64_t count);
size_t crosstab_bytes(const struct crosstab *table);
