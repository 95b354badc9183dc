// Count ratios, backing off to symbol frequencies.
#include "daemon/math/counts/query/mixture.h"

static const struct row *row_after(const struct counts *counts, symbol_id id, struct row *spare)
{
    const union link *link = id < SYMBOL_START ? trie_find(&counts->grams, &id, 1) : NULL;
    return row_view(link ? *link : (union link){0}, spare);
}

static void mixture_of_row(struct mixture *mixture, struct counts *counts, const struct row *row)
{
    struct column column = column_of(&counts->grams.usage, row, MEASURE_PLAIN);
    uint64_t total = column_total(&column);
    mixture->size = total > 0;
    mixture->components[0] =
        (struct component){column, .scale = 1 / (double)MAX(total, 1), .mass = 1};
    mixture->base = 0;
}

static symbol_id last_symbol(const struct context *context)
{
    return context->length ? context->ids[context->length - 1] : SYMBOL_END;
}

static void mixture_after(struct mixture *mixture, struct counts *counts, symbol_id id)
{
    mixture_of_row(mixture, counts, row_after(counts, id, &mixture->spare));
    if (!mixture->size)
        mixture_of_row(mixture, counts, row_view(counts->grams.root, &mixture->spare));
}

static void bigram_score(struct counts *counts, struct context *context, const symbol_id *ids,
                         size_t count, double *probs)
{
    for (size_t i = 0; i < count; i++) {
        struct mixture mixture;
        mixture_after(&mixture, counts, i ? ids[i - 1] : last_symbol(context));
        probs[i] = ids[i] == SYMBOL_END ? 1 : mixture_p(&mixture, ids[i]);
    }
    context_push(context, ids, count);
}

static void bigram_predict(struct counts *counts, const struct query *query,
                           struct ranking *ranking)
{
    struct mixture mixture;
    mixture_after(&mixture, counts, last_symbol(query->context));
    struct query plain = *query;
    plain.recency = NULL;
    mixture_predict(&mixture, counts, &plain, ranking);
}

static symbol_id bigram_draw(struct counts *counts, const struct context *context,
                             double temperature, struct rng *rng)
{
    struct mixture mixture;
    mixture_after(&mixture, counts, last_symbol(context));
    return mixture.size ? mixture_draw(&mixture, counts, false, temperature, rng) : SYMBOL_END;
}

const struct estimator bigram_estimator = {bigram_score, bigram_predict, bigram_draw};

void bigram_row(const struct counts *counts, symbol_id id, struct ranking *ranking)
{
    struct row spare;
    const struct row *row = row_after(counts, id, &spare);
    for (uint32_t at = 0; at < row->size; at++)
        ranking_offer(ranking, row_symbol(row, at), (double)*row_plain(row, at));
}

struct matrix *bigram_matrix(const struct counts *counts, uint32_t symbol_limit)
{
    struct matrix *matrix = matrix_new(symbol_limit, counts->tallies[1].reached[0]);
    size_t entries = 0;
    for (symbol_id id = 0; id < symbol_limit; id++) {
        struct row spare;
        const struct row *row = row_after(counts, id, &spare);
        double total = (double)column_total(&(struct column){row, MEASURE_PLAIN, NULL});
        for (uint32_t at = 0; at < row->size; at++) {
            if (!*row_plain(row, at))
                continue;
            matrix->column[entries] = row_symbol(row, at);
            matrix->p[entries++] = (double)*row_plain(row, at) / total;
        }
        matrix->row_start[id + 1] = entries;
        matrix->backoff[id] = (double)counts_of(counts, id) / (double)MAX(counts->total, 1);
    }
    return matrix;
}

// Fading rounds each count by itself, so a difference may be below 0.
void bigram_count_borders(const struct counts *counts, uint32_t symbol_limit, double *firsts,
                          double *lasts)
{
    for (symbol_id id = 0; id < symbol_limit; id++)
        firsts[id] = lasts[id] = (double)counts_of(counts, id);
    for (symbol_id id = 0; id < symbol_limit; id++) {
        struct row spare;
        const struct row *row = row_after(counts, id, &spare);
        for (uint32_t at = 0; at < row->size; at++) {
            double count = (double)*row_plain(row, at);
            if (count == 0)
                continue;
            lasts[id] = MAX(lasts[id] - count, 0);
            firsts[row_symbol(row, at)] = MAX(firsts[row_symbol(row, at)] - count, 0);
        }
    }
}

bool bigram_has_ended(const struct counts *counts)
{
    struct row spare;
    return row_count_of(row_view(counts->grams.root, &spare), SYMBOL_END);
}
