// Keeps the index of prefixes close behind the root. New symbols wait for a chunk, and weights
// wait so that a frequent symbol's is raised once for many counts. Little is left to a query.
#include "daemon/math/counts/tables.h"

// Raising a weight takes longer once the index has outgrown the processor's cache.
static size_t stale_limit(const struct counts *counts)
{
    return counts->vocabulary < 1 << 16 ? 8192 : 512;
}

static void add_new_symbols(struct counts *counts)
{
    const struct row *root = counts->grams.root.row;
    while (root && counts->spelled < root->size) {
        symbol_id ids[PREFIXES_CHUNK];
        size_t count = 0;
        for (; counts->spelled < root->size && count < PREFIXES_CHUNK; counts->spelled++)
            if (row_symbol(root, counts->spelled) != SYMBOL_END)
                ids[count++] = row_symbol(root, counts->spelled);
        prefixes_add(&counts->prefixes, ids, count);
    }
}

static void weigh(struct counts *counts, symbol_id id)
{
    if (id != SYMBOL_END)
        prefixes_raise(&counts->prefixes, id, row_count_of(counts->grams.root.row, id));
}

void spelling_rebuild(struct counts *counts, const struct vocab *vocab)
{
    prefixes_clear(&counts->prefixes);
    symbol_set_free(&counts->stale);
    counts->spelled = 0;
    counts->prefixes.vocab = vocab;
    if (vocab)
        add_new_symbols(counts);
    for (uint32_t at = 0; at < counts->spelled; at++)
        weigh(counts, row_symbol(counts->grams.root.row, at));
}

void spelling_catch_up(struct counts *counts)
{
    add_new_symbols(counts);
    ARRAY_EACH (id, counts->stale.members)
        weigh(counts, *id);
    symbol_set_clear(&counts->stale);
}

void spelling_note(struct counts *counts, symbol_id id, bool fresh)
{
    if (fresh && counts->grams.root.row->size - counts->spelled >= PREFIXES_CHUNK)
        add_new_symbols(counts);
    if (!fresh && symbol_set_add(&counts->stale, id) &&
        counts->stale.members.count >= stale_limit(counts))
        spelling_catch_up(counts);
}
