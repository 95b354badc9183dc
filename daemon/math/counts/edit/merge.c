// Merging adds the counts. An n-gram that both sides know has then counted twice towards its
// suffix, and one of those is taken back.
#include "daemon/math/counts/counts.h"
#include "daemon/math/counts/tables.h"

// False if the map drops the symbol.
static bool map_symbol(struct symbol_map map, symbol_id *id)
{
    if (*id < SYMBOL_START)
        *id = symbol_mapped(map, *id);
    return *id != SYMBOL_UNKNOWN;
}

static void take_back(struct row *suffix, symbol_id id)
{
    uint32_t at = row_find(suffix, id);
    row_set_count(suffix, at, MAX(row_count(suffix, at), 2) - 1);
}

static void merge_row(struct trie *into, const struct walk *walk, struct symbol_map map)
{
    symbol_id context[MAX_ORDER + 1] = {0};
    for (unsigned i = 0; i < walk->level; i++) {
        context[i] = walk->gram[i];
        if (!map_symbol(map, &context[i]))
            return;
    }
    union link *link = trie_find(into, context, walk->level);
    const union link *suffix = walk->level ? trie_find(into, context + 1, walk->level - 1) : NULL;
    struct row spare;
    const struct row *row = row_view(*walk->link, &spare);
    for (uint32_t at = 0; at < row->size; at++) {
        symbol_id id = row_symbol(row, at);
        uint64_t plain = row->kind & ROW_PLAIN ? *row_plain(row, at) : 0;
        if (map_symbol(map, &id) &&
            row_add(&into->usage, link, row->kind, id, row_count(row, at), plain) && suffix)
            take_back(suffix->row, id);
    }
}

void counts_merge(struct counts *into, const struct counts *from, struct symbol_map map)
{
    counts_begin_edit(into);
    struct walk walk;
    for (unsigned level = 0; level <= from->grams.order; level++)
        for (walk_begin(&walk, &from->grams, level); walk_next(&walk);)
            if (walk.link->bits)
                merge_row(&into->grams, &walk, map);
    into->faded |= from->faded;
    counts_end_edit(into);
}
