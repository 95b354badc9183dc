// Count ratios, backing off to symbol frequencies.
#include "mixture.h"

// A row and its total, which leaves out the ends of sequences.
struct successors {
    const struct row *row;
    uint64_t total;
};

static struct successors successors_of(const struct counts *counts, symbol_id id, struct row *spare)
{
    bool shared = counts->grams.order == 1;
    const struct trie *pairs = shared ? &counts->grams : &counts->plain;
    const union link *link = id < SYMBOL_START ? trie_find(pairs, &id, 1) : NULL;
    const struct row *row = row_view(link ? *link : (union link){0}, spare);
    return (struct successors){row, row->total - (shared ? row_count_of(row, SYMBOL_END) : 0)};
}

static struct successors successors_or_all(const struct counts *counts, symbol_id id,
                                           struct row *spare)
{
    struct successors successors = successors_of(counts, id, spare);
    if (successors.total)
        return successors;
    return (struct successors){row_view(counts->plain.root, spare), counts_total(counts)};
}

static symbol_id last_symbol(const struct context *context)
{
    return context->length ? context->ids[context->length - 1] : SYMBOL_END;
}

static void mixture_of_context(struct mixture *mixture, const struct counts *counts,
                               const struct context *context)
{
    struct successors next = successors_or_all(counts, last_symbol(context), &mixture->spare);
    mixture->size = next.total > 0;
    mixture->parts[0] = (struct part){.row = next.row, .scale = 1 / (double)MAX(next.total, 1)};
    mixture->base = 0;
    mixture->can_end = false;
}

static void bigram_score(struct counts *counts, struct context *context, const symbol_id *ids,
                         size_t count, double *probs)
{
    for (size_t i = 0; i < count; i++) {
        struct row spare;
        struct successors next =
            successors_or_all(counts, i ? ids[i - 1] : last_symbol(context), &spare);
        probs[i] = ids[i] == SYMBOL_END
                       ? 1
                       : (double)row_count_of(next.row, ids[i]) / (double)MAX(next.total, 1);
    }
    context_push(context, ids, count);
}

static void bigram_predict(struct counts *counts, const struct query *query,
                           struct ranking *ranking)
{
    struct mixture mixture;
    mixture_of_context(&mixture, counts, query->context);
    struct query plain = *query;
    plain.recency = NULL;
    mixture_predict(&mixture, counts, &plain, ranking);
}

static symbol_id bigram_draw(struct counts *counts, const struct context *context,
                             double temperature, struct rng *rng)
{
    struct mixture mixture;
    mixture_of_context(&mixture, counts, context);
    return mixture.size ? mixture_draw(&mixture, counts, temperature, rng) : SYMBOL_END;
}

const struct estimator bigram_estimator = {bigram_score, bigram_predict, bigram_draw};

void bigram_row(const struct counts *counts, symbol_id id, struct ranking *ranking)
{
    struct row spare;
    const struct row *row = successors_of(counts, id, &spare).row;
    for (uint32_t at = 0; at < row->size && (double)row_count(row, at) > ranking_floor(ranking);
         at++)
        if (row_symbol(row, at) != SYMBOL_END)
            ranking_offer(ranking, row_symbol(row, at), (double)row_count(row, at));
}

struct matrix *bigram_matrix(const struct counts *counts, uint32_t symbol_limit)
{
    struct row spare;
    size_t entries = 0;
    for (symbol_id id = 0; id < symbol_limit; id++)
        entries += successors_of(counts, id, &spare).row->size;
    struct matrix *matrix = matrix_new(symbol_limit, entries);
    entries = 0;
    for (symbol_id id = 0; id < symbol_limit; id++) {
        struct successors next = successors_of(counts, id, &spare);
        for (uint32_t at = 0; at < next.row->size; at++) {
            if (row_symbol(next.row, at) == SYMBOL_END)
                continue;
            matrix->column[entries] = row_symbol(next.row, at);
            matrix->p[entries++] = (double)row_count(next.row, at) / (double)next.total;
        }
        matrix->row_start[id + 1] = entries;
        matrix->backoff[id] = (double)counts_of(counts, id) / (double)MAX(counts_total(counts), 1);
    }
    return matrix;
}
