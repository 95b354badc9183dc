#include "daemon/math/counts/counts.h"
#include "daemon/math/counts/tables.h"

struct counts *counts_new(unsigned order)
{
    struct counts *counts = NEW(struct counts);
    counts->grams.order = order;
    return counts;
}

void counts_free(struct counts *counts)
{
    if (!counts)
        return;
    trie_clear(&counts->grams);
    prefixes_clear(&counts->prefixes);
    symbol_set_free(&counts->stale);
    symbol_set_free(&counts->seen);
    free(counts);
}

void counts_begin_edit(struct counts *counts)
{
    struct walk walk;
    for (unsigned level = 0; level <= counts->grams.order; level++)
        for (walk_begin(&walk, &counts->grams, level); walk_next(&walk);)
            if (link_has_row(*walk.link))
                digests_drop(&counts->grams.usage, walk.link->row);
}

static void tally_row(struct tally *tally, const struct row *row)
{
    for (uint32_t at = 0; at < row->size; at++)
        tally_raise(tally, 0, row_count(row, at));
}

void counts_end_edit(struct counts *counts)
{
    struct walk walk;
    struct row spare;
    for (unsigned level = counts->grams.order + 1; level-- > 0;) {
        counts->tallies[level] = (struct tally){0};
        for (walk_begin(&walk, &counts->grams, level); walk_next(&walk);) {
            row_tidy(&counts->grams.usage, walk.link);
            tally_row(&counts->tallies[level], row_view(*walk.link, &spare));
        }
    }
    const struct row *root = row_view(counts->grams.root, &spare);
    counts->total = counts->vocabulary = 0;
    for (uint32_t at = 0; at < root->size; at++) {
        counts->total += *row_plain(root, at);
        counts->vocabulary += row_symbol(root, at) != SYMBOL_END;
    }
    spelling_rebuild(counts, counts->prefixes.vocab);
}

void counts_spell(struct counts *counts, const struct vocab *vocab)
{
    spelling_rebuild(counts, vocab);
}

unsigned counts_order(const struct counts *counts)
{
    return counts->grams.order;
}

uint64_t counts_of(const struct counts *counts, symbol_id id)
{
    const struct row *root = counts->grams.root.row;
    return root ? row_measure_of(root, MEASURE_PLAIN, id) : 0;
}

uint64_t counts_total(const struct counts *counts)
{
    return counts->total;
}

uint32_t counts_vocabulary(const struct counts *counts)
{
    return counts->vocabulary;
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
    return sizeof *counts + counts->grams.usage.bytes + prefixes_bytes(&counts->prefixes);
}

// A symbol adds at most an entry to each level, and a level has only so many n-grams to gain.
size_t counts_growth(const struct counts *counts, size_t symbols, size_t new_symbols)
{
    unsigned order = counts->grams.order;
    new_symbols = MIN(symbols, new_symbols);
    size_t bytes = (new_symbols + 1) * row_entry_cost(level_kind(0, order)),
           all_entries = new_symbols + 1;
    double alphabet = (double)(counts->vocabulary + new_symbols + 1), grams = alphabet;
    for (unsigned level = 1; level <= order; level++) {
        grams *= alphabet;
        size_t entries = (size_t)MIN((double)symbols, grams);
        bytes += entries * row_entry_cost(level_kind(level, order));
        all_entries += entries;
    }
    size_t opened = MIN(symbols, counts->tallies[order].reached[0]) * row_entry_cost(ROW_BARE);
    return bytes + opened + row_growth(&counts->grams.usage, all_entries) +
           prefixes_growth(&counts->prefixes, new_symbols);
}
