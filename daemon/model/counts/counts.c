#include "tables.h"

void context_push(struct context *context, const symbol_id *ids, size_t count)
{
    size_t fresh = 0;
    while (fresh < MIN(count, MAX_ORDER) && ids[count - 1 - fresh] != SYMBOL_END)
        fresh++;
    size_t kept = fresh < count ? 0 : MIN(context->length, MAX_ORDER - fresh);
    struct context moved = {.length = (uint32_t)(kept + fresh)};
    mem_move(moved.ids, context->ids + context->length - kept, kept * sizeof *ids);
    if (fresh)
        memcpy(moved.ids + kept, ids + count - fresh, fresh * sizeof *ids);
    *context = moved;
}

struct counts *counts_new(unsigned order)
{
    struct counts *counts = NEW(struct counts);
    counts->grams.order = order;
    counts->plain.order = 1;
    return counts;
}

void counts_free(struct counts *counts)
{
    if (!counts)
        return;
    trie_clear(&counts->grams);
    trie_clear(&counts->plain);
    prefixes_clear(&counts->prefixes);
    ARRAY_FREE(counts->seen);
    free(counts);
}

void counts_spell(struct counts *counts, const struct vocab *vocab)
{
    prefixes_clear(&counts->prefixes);
    counts->prefixes.vocab = vocab;
    const struct row *root = vocab ? counts->grams.root.row : NULL;
    if (!root)
        return;
    // In the order of their numbers, so that ties come out the same however the counts arose.
    for (symbol_id id = 0; id < vocab_limit(vocab); id++) {
        uint64_t count = row_count_of(root, id);
        if (count)
            prefixes_raise(&counts->prefixes, id, count);
    }
}

static void tally_row(struct tally *tally, const struct row *row)
{
    for (uint32_t at = 0; at < row->size; at++)
        for (uint64_t count = MIN(row_count(row, at), TALLIED_COUNTS + 1); count; count--)
            tally_increment(tally, count);
}

void counts_settle(struct counts *counts)
{
    trie_tidy(&counts->plain);
    struct walk walk;
    struct row spare;
    for (unsigned level = counts->grams.order + 1; level-- > 0;) {
        counts->tallies[level] = (struct tally){0};
        for (walk_begin(&walk, &counts->grams, level); walk_next(&walk);) {
            row_tidy(&counts->grams.usage, walk.link);
            tally_row(&counts->tallies[level], row_view(*walk.link, &spare));
        }
    }
    counts_spell(counts, counts->prefixes.vocab);
}

unsigned counts_order(const struct counts *counts)
{
    return counts->grams.order;
}

uint64_t counts_of(const struct counts *counts, symbol_id id)
{
    return counts->plain.root.row ? row_count_of(counts->plain.root.row, id) : 0;
}

uint64_t counts_total(const struct counts *counts)
{
    return counts->plain.root.row ? counts->plain.root.row->total : 0;
}

uint32_t counts_vocabulary(const struct counts *counts)
{
    return counts->plain.root.row ? counts->plain.root.row->size : 0;
}

uint64_t counts_ngrams(const struct counts *counts)
{
    uint64_t ngrams = 0;
    for (unsigned level = 0; level <= counts->grams.order; level++)
        ngrams += counts->tallies[level].reached[0];
    return ngrams;
}

size_t counts_bytes(const struct counts *counts)
{
    return sizeof *counts + counts->grams.usage.bytes + counts->plain.usage.bytes +
           prefixes_bytes(&counts->prefixes);
}

// A symbol adds at most an entry to each level, and to each root only if it is new.
size_t counts_growth_within(const struct counts *counts, size_t symbols, size_t new_symbols)
{
    unsigned order = counts->grams.order;
    size_t roots = (MIN(symbols, new_symbols) + 1) * 2 * row_entry_cost(true);
    size_t entries = (order - 1) * row_entry_cost(true) + MIN(order, 2) * row_entry_cost(false);
    return roots + symbols * entries + row_growth(&counts->grams.usage, symbols * order + 1) +
           row_growth(&counts->plain.usage, (order > 1 ? symbols : 0) + 1) +
           prefixes_growth(&counts->prefixes, MIN(symbols, new_symbols));
}

size_t counts_growth(const struct counts *counts, size_t symbols)
{
    return counts_growth_within(counts, symbols, symbols);
}
