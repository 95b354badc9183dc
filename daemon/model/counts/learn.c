// Online Kneser-Ney: the longest context counts every symbol, and a shorter one only those that
// are new to the one above it.
#include "lookup.h"
#include "tables.h"

// Below this the rows stay in the processor's cache by themselves.
enum { WARMED_BYTES = 1 << 20, WARMED_SYMBOLS = 8 };

// Goes from the longest context down, because a row's link lies in the row one level below, and
// moves when that one changes.
static inline __attribute__((always_inline)) void learn_grams(struct counts *counts, unsigned order,
                                                              struct path *path, symbol_id id)
{
    struct trie *grams = &counts->grams;
    bool counted = true;
    for (unsigned level = MIN(path->depth, order) + 1; level-- > 0;) {
        union link *link = path->links[level];
        struct bump bump = {0};
        if (counted) {
            bump = row_increment(&grams->usage, link, level < order, id);
            tally_increment(&counts->tallies[level], bump.count);
            if (level == 0 && counts->prefixes.vocab && id != SYMBOL_END)
                prefixes_raise(&counts->prefixes, id, bump.count);
        } else {
            bump.at = row_find(link->row, id);
        }
        counted = bump.count == 1;
        if (level < order)
            path->links[level + 1] = row_link(link->row, bump.at);
    }
    path->depth = id == SYMBOL_END ? 1 : MIN(path->depth + 1, order);
    if (id == SYMBOL_END)
        path->links[1] = &grams->start;
}

static inline void learn_plain(struct trie *plain, bool pairs, struct path *path, symbol_id id)
{
    if (id == SYMBOL_END) {
        path->depth = 0;
        return;
    }
    if (pairs && path->depth)
        row_increment(&plain->usage, path->links[1], false, id);
    uint32_t at = row_increment(&plain->usage, &plain->root, true, id).at;
    path->links[1] = row_link(plain->root.row, at);
    path->depth = 1;
}

static double probability(const struct counts *counts, const struct path *path, symbol_id id)
{
    double p = counts_base(counts);
    for (unsigned level = 0; level <= path->depth && path->links[level]->bits; level++) {
        struct row spare;
        const struct row *row = row_view(*path->links[level], &spare);
        struct discounts discounts = discounts_estimate(&counts->tallies[level]);
        p = interpolate(&discounts, row, row_count_of(row, id), p);
    }
    return p;
}

static inline __attribute__((always_inline)) void
learn_batch(struct counts *counts, unsigned order, struct path *grams, struct path *plain,
            const symbol_id *ids, size_t count, double *probs)
{
    if (count >= WARMED_SYMBOLS && counts->grams.usage.bytes > WARMED_BYTES) {
        lookup_warm(&counts->grams, grams, ids, count);
        lookup_warm(&counts->plain, plain, ids, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (probs)
            probs[i] = probability(counts, grams, ids[i]);
        learn_grams(counts, order, grams, ids[i]);
        learn_plain(&counts->plain, order > 1, plain, ids[i]);
    }
}

void counts_learn(struct counts *counts, struct context *context, const symbol_id *ids,
                  size_t count, double *probs)
{
    struct path grams = {0}, plain = {0};
    trie_context_path(&counts->grams, context, &grams);
    trie_context_path(&counts->plain, context, &plain);
    plain.depth = MIN(plain.depth, context->length);
    for (size_t done = 0; done < count; done += LOOKUP_BATCH) {
        size_t batch = MIN(count - done, LOOKUP_BATCH);
        double *batch_probs = probs ? probs + done : NULL;
        if (counts->grams.order == 1) // a constant order unrolls the levels
            learn_batch(counts, 1, &grams, &plain, ids + done, batch, batch_probs);
        else
            learn_batch(counts, counts->grams.order, &grams, &plain, ids + done, batch,
                        batch_probs);
    }
    context_push(context, ids, count);
}
