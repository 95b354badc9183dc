// Online Kneser-Ney: the longest context counts every symbol, and a shorter one only those that
// are new to the one above it.
#include "daemon/math/counts/counts.h"
#include "daemon/math/counts/grams/lookup.h"
#include "daemon/math/counts/tables.h"

// Looking ahead pays once the rows have outgrown the processor's cache.
enum { LOOK_AHEAD_BYTES = 1 << 20, LOOK_AHEAD_SYMBOLS = 8 };
// Totalling pairs pays from this many symbols on.
enum { MIN_TOTALLED = 1000 };

// Opens a lone row that has the symbol, since its count is about to rise.
ALWAYS_INLINE uint32_t find_to_count(struct trie *grams, union link *link, symbol_id id)
{
    if (link_has_row(*link))
        return row_find(link->row, id);
    return link->bits && link->bits >> 1 == id && row_open(&grams->usage, link) ? 0 : ROW_ABSENT;
}

// Learns a symbol at one level, given its position if that is known. Returns whether it was new.
ALWAYS_INLINE bool learn_level(struct counts *counts, unsigned level, unsigned kind,
                               struct path *path, symbol_id id, uint32_t at, bool counted)
{
    struct trie *grams = &counts->grams;
    union link *link = path->links[level];
    at = at == ROW_ABSENT ? find_to_count(grams, link, id) : at;
    bool fresh = at == ROW_ABSENT;
    if (fresh)
        at = row_append(&grams->usage, link, kind, id);
    if (fresh || counted) {
        tally_raise(&counts->tallies[level], fresh ? 0 : row_raise(&grams->usage, link, at, 1), 1);
        counts->vocabulary += level == 0 && fresh && id != SYMBOL_END;
        if (level == 0 && counts->prefixes.vocab && id != SYMBOL_END)
            spelling_note(counts, id, fresh);
    }
    if (kind & ROW_PLAIN && id != SYMBOL_END)
        row_raise_plain(link->row, at, 1);
    if (kind & ROW_LINKED)
        path->links[level + 1] = row_link(link->row, at);
    return fresh;
}

// Goes from the longest context down, because a row's link lies in the row one level below, and
// moves when that one grows. `at` has the positions by level, LOOKUP_CHUNK apart, or is NULL.
ALWAYS_INLINE void learn_symbol(struct counts *counts, unsigned order, struct path *path,
                                symbol_id id, const uint32_t *at)
{
    bool counted = true;
    for (unsigned level = MIN(path->depth, order); level > 1; level--)
        counted = learn_level(counts, level, level < order ? ROW_LINKED : ROW_BARE, path, id,
                              at ? at[(size_t)level * LOOKUP_CHUNK] : ROW_ABSENT, counted);
    if (path->depth)
        counted = learn_level(counts, 1, level_kind(1, order), path, id,
                              at ? at[LOOKUP_CHUNK] : ROW_ABSENT, counted);
    learn_level(counts, 0, ROW_LINKED | ROW_PLAIN, path, id, at ? at[0] : ROW_ABSENT, counted);
    path->depth = MIN(path->depth + 1, order);
    counts->total += id != SYMBOL_END;
    if (id == SYMBOL_END) {
        path->depth = 1;
        path->links[1] = &counts->grams.start;
    }
}

ALWAYS_INLINE void learn_chunk(struct counts *counts, unsigned order, struct path *path,
                               const symbol_id *ids, size_t count, double *probs)
{
    struct positions positions;
    bool ahead = count >= LOOK_AHEAD_SYMBOLS && counts->grams.usage.bytes > LOOK_AHEAD_BYTES;
    if (ahead)
        lookup_positions(&counts->grams, path, ids, count, &positions);
    for (size_t i = 0; i < count; i++) {
        if (probs)
            probs[i] = ngram_probability(counts, path, ids[i]);
        learn_symbol(counts, order, path, ids[i], ahead ? &positions.at[0][i] : NULL);
    }
}

// At order 1, learns a pair this many times. Its first symbol is known.
static void learn_pair(struct counts *counts, const symbol_id *pair, uint32_t times)
{
    for (; times; times--) {
        struct row *root = counts->grams.root.row;
        union link *link = row_link(root, row_find(root, pair[0]));
        uint32_t at = link->bits ? row_find(link->row, pair[1]) : ROW_ABSENT;
        if (at != ROW_ABSENT) {
            tally_raise(&counts->tallies[1], row_raise(&counts->grams.usage, link, at, times),
                        times);
            row_raise_plain(link->row, at, times);
            row_raise_plain(root, row_find(root, pair[1]), times);
            counts->total += times;
            return;
        }
        learn_symbol(counts, 1, &(struct path){1, {&counts->grams.root, link}}, pair[1], NULL);
    }
}

// At order 1, pairs from a small alphabet repeat so often that it pays to total them first. Taken
// in the order of their first occurrence, they give the very same rows. The first symbol has been
// learned.
static void learn_pair_totals(struct counts *counts, const symbol_id *ids, size_t count,
                              uint32_t alphabet)
{
    uint16_t *totals = mem_new((size_t)alphabet * alphabet, sizeof *totals);
    uint16_t *firsts = mem_resize(NULL, count, sizeof *firsts), *last = firsts;
    for (size_t i = 0; i + 1 < count; i++) {
        *last = (uint16_t)i;
        last += totals[ids[i] * alphabet + ids[i + 1]]++ == 0;
    }
    for (const uint16_t *first = firsts; first < last; first++)
        learn_pair(counts, ids + *first, totals[ids[*first] * alphabet + ids[*first + 1]]);
    free(totals);
    free(firsts);
}

// The number above all the symbols if `learn_pair_totals` suits them, else 0.
static uint32_t small_alphabet(const symbol_id *ids, size_t count)
{
    if (count < MIN_TOTALLED || count > UINT16_MAX)
        return 0;
    symbol_id bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= ids[i];
    return bits <= UINT8_MAX ? bits + 1 : 0;
}

void counts_learn(struct counts *counts, struct context *context, const symbol_id *ids,
                  size_t count, double *probs)
{
    struct path path = {0};
    trie_context_path(&counts->grams, context, &path);
    unsigned order = counts->grams.order;
    uint32_t alphabet = order == 1 && !probs ? small_alphabet(ids, count) : 0;
    size_t singly = alphabet ? 1 : count;
    for (size_t done = 0; done < singly; done += LOOKUP_CHUNK) {
        size_t chunk = MIN(singly - done, LOOKUP_CHUNK);
        double *chunk_probs = probs ? probs + done : NULL;
        // A constant order unrolls the levels.
        if (order == 1)
            learn_chunk(counts, 1, &path, ids + done, chunk, chunk_probs);
        else if (order == 2)
            learn_chunk(counts, 2, &path, ids + done, chunk, chunk_probs);
        else
            learn_chunk(counts, order, &path, ids + done, chunk, chunk_probs);
    }
    if (alphabet)
        learn_pair_totals(counts, ids, count, alphabet);
    context_push(context, ids, count);
}
