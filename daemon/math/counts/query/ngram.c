// Interpolated modified Kneser-Ney.
#include "daemon/math/counts/grams/lookup.h"
#include "daemon/math/counts/query/mixture.h"

void mixture_of_path(struct mixture *mixture, const struct counts *counts, const struct path *path,
                     struct row_usage *usage)
{
    mixture->base = counts_base(counts);
    mixture->size = 0;
    while (mixture->size <= path->depth && path->links[mixture->size]->bits)
        mixture->size++;
    double left = 1;
    for (unsigned level = mixture->size; level-- > 0;) {
        struct component *component = &mixture->components[level];
        const struct row *row = row_view(*path->links[level], &mixture->spare);
        component->column = usage ? column_of(usage, row, MEASURE_COUNT)
                                  : (struct column){row, MEASURE_COUNT, NULL};
        component->discounts = discounts_estimate(&counts->tallies[level]);
        component->scale = left / (double)row->total;
        double passed = component->scale * discounts_total(&component->discounts, row);
        component->mass = left - passed;
        left = passed;
    }
    mixture->base *= left;
}

static void mixture_of_context(struct mixture *mixture, struct counts *counts,
                               const struct context *context)
{
    struct path path;
    trie_context_path(&counts->grams, context, &path);
    mixture_of_path(mixture, counts, &path, &counts->grams.usage);
}

double ngram_probability(const struct counts *counts, const struct path *path, symbol_id id)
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

static void ngram_score(struct counts *counts, struct context *context, const symbol_id *ids,
                        size_t count, double *probs)
{
    struct path path;
    union link links[MAX_ORDER + 1];
    struct discounts discounts[MAX_ORDER + 1];
    trie_context_path(&counts->grams, context, &path);
    if (count == 1) {
        probs[0] = ngram_probability(counts, &path, ids[0]);
        context_push(context, ids, 1);
        return;
    }
    path_links(&path, counts->grams.order, links);
    for (unsigned level = 0; level <= counts->grams.order; level++)
        discounts[level] = discounts_estimate(&counts->tallies[level]);
    double base = counts_base(counts);
    for (size_t i = 0; i < count; i++)
        probs[i] = base;
    for (size_t done = 0; done < count; done += LOOKUP_CHUNK)
        lookup_score(&counts->grams, links, ids + done, MIN(count - done, LOOKUP_CHUNK), discounts,
                     probs + done);
    context_push(context, ids, count);
}

// No discount is as much as 3.
bool counts_surely_above(const struct counts *counts, const struct context *context, symbol_id id,
                         double p)
{
    const union link *link = trie_context_link(&counts->grams, context);
    return link && link_has_row(*link) &&
           (double)row_count_of(link->row, id) - 3 >= p * (double)link->row->total;
}

static void ngram_predict(struct counts *counts, const struct query *query, struct ranking *ranking)
{
    struct mixture mixture;
    mixture_of_context(&mixture, counts, query->context);
    mixture_predict(&mixture, counts, query, ranking);
}

static symbol_id ngram_draw(struct counts *counts, const struct context *context,
                            double temperature, struct rng *rng)
{
    if (!counts_vocabulary(counts))
        return SYMBOL_END;
    struct mixture mixture;
    mixture_of_context(&mixture, counts, context);
    return mixture_draw(&mixture, counts, context->length > 0, temperature, rng);
}

const struct estimator ngram_estimator = {ngram_score, ngram_predict, ngram_draw};
