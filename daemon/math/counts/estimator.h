// The two estimators over counts: `bigram` (count ratios, backing off to symbol frequencies) and
// `ngram` (interpolated modified Kneser-Ney). They may bring the counts' indexes up to date, which
// changes no answer.
#pragma once

#include "common/base/vocab.h"
#include "daemon/math/chain/matrix.h"
#include "daemon/math/counts/counts.h"
#include "daemon/math/counts/recency.h"
#include "daemon/math/ranking.h"

struct query {
    const struct context *context;
    const struct vocab *vocab; // the same one in every query on these counts
    struct span prefix;        // filters, and does not rescale
    // `ngram` only: p = (1 - weight) * ngram + weight * recency, unless `recency` is NULL or empty.
    const struct recency *recency;
    double recency_weight;
    bool recency_grows; // a recency that is not yet full gets only its part of that weight
};

struct estimator {
    // The probability of each symbol in turn, moving the context on. SYMBOL_END asks for the
    // probability of ending, which is 1 under `bigram`.
    void (*score)(struct counts *counts, struct context *context, const symbol_id *ids,
                  size_t count, double *probs);
    // The exact top k, unsorted, with the end and unknown mass.
    void (*predict)(struct counts *counts, const struct query *query, struct ranking *ranking);
    // Draws a known symbol, or SYMBOL_END (never at the start, unless nothing was learned), from
    // the probabilities raised to 1 / temperature. A temperature of 0 takes the likeliest.
    symbol_id (*draw)(struct counts *counts, const struct context *context, double temperature,
                      struct rng *rng);
};

extern const struct estimator bigram_estimator, ngram_estimator;

// As the estimator's `predict`, but if fewer than k symbols have the prefix, it goes on with those
// that have it in another case, without accents or with another apostrophe, and then with those
// that are one slip away. Each group is in the order of probability.
void loose_predict(const struct estimator *estimator, struct counts *counts,
                   const struct query *query, struct ranking *ranking);
// The same from a ranking of all symbols, in a time that grows with their number.
void loose_select(const struct ranking *all, const struct vocab *vocab, struct span prefix,
                  struct ranking *ranking);

// Offers each successor of `id`, with its raw count as `p`.
void bigram_row(const struct counts *counts, symbol_id id, struct ranking *ranking);
// The bigram chain over the symbols below `symbol_limit`, as a copy that the caller frees.
struct matrix *bigram_matrix(const struct counts *counts, uint32_t symbol_limit);
// Sets how often each of those symbols came without a symbol before it, and without one after it.
void bigram_count_borders(const struct counts *counts, uint32_t symbol_limit, double *firsts,
                          double *lasts);
bool bigram_has_ended(const struct counts *counts);

// Writes the `ngram` estimator as the text of an ARPA file.
void ngram_write_arpa(const struct counts *counts, const struct vocab *vocab,
                      struct writer *writer);
