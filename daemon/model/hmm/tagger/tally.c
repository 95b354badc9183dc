#include "hmm/tagger/tally.h"

void tally_init(struct tally *tally)
{
    *tally = (struct tally){.keys = vocab_new()};
    ARRAY_EXTEND(tally->cells, 1);
}

void tally_release(struct tally *tally)
{
    vocab_free(tally->keys);
    ARRAY_FREE(tally->rows);
    ARRAY_FREE(tally->cells);
}

bool tally_add(struct tally *tally, struct span key, uint32_t state, uint64_t count)
{
    symbol_id id = vocab_add(tally->keys, key);
    ARRAY_EXTEND(tally->rows, (size_t)id + 1);
    ARRAY_RESERVE(tally->cells, 1);
    struct tally_cell *cells = tally->cells.items;
    tally->rows.items[id].total += count;

    // Lists are in the order of states, so that equal counts make equal lists.
    uint32_t *link = &tally->rows.items[id].first;
    while (*link && cells[*link].state < state)
        link = &cells[*link].next;
    if (*link && cells[*link].state == state) {
        cells[*link].count += count;
        return false;
    }
    cells[tally->cells.count] = (struct tally_cell){count, state, *link};
    *link = (uint32_t)tally->cells.count++;
    return true;
}

size_t tally_bytes(const struct tally *tally)
{
    return vocab_bytes(tally->keys) + ARRAY_BYTES(tally->rows) + ARRAY_BYTES(tally->cells);
}
