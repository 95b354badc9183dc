#include "daemon/math/hmm/learner/adoption.h"

#include "common/base/bounds.h"

// The share of each state in the first STEPS symbols, where an ending leads back to the start.
static void measure_occupancy(const struct hmm *chain, double *occupancy)
{
    enum { STEPS = 256 };
    double now[MAX_LEARNED_STATES], next[MAX_LEARNED_STATES];
    memcpy(now, chain->start, chain->states * sizeof *now);
    for (int step = 0; step < STEPS; step++) {
        memset(next, 0, sizeof next);
        for (size_t i = 0; i < chain->states; i++) {
            double end = chain->end ? chain->end[i] : 0;
            occupancy[i] += now[i] / STEPS;
            for (size_t j = 0; j < chain->states; j++)
                next[j] +=
                    now[i] * (chain->transition[i * chain->stride + j] + end * chain->start[j]);
        }
        memcpy(now, next, sizeof now);
    }
}

static void count_moves(struct sums *sums, const struct hmm *chain, const double *visits)
{
    double sequences = 0;
    for (uint32_t i = 0; i < chain->states; i++) {
        for (uint32_t j = 0; j < chain->states; j++)
            sums_moves(sums, i)[j] = visits[i] * chain->transition[i * chain->stride + j];
        sequences += sums_extra(sums, ROW_ENDS)[i] = chain->end ? visits[i] * chain->end[i] : 0;
    }
    for (uint32_t i = 0; i < chain->states; i++)
        sums_extra(sums, ROW_STARTS)[i] = MAX(sequences, 1) * chain->start[i];
}

static void count_emitted(struct sums *sums, const struct hmm_table *table, struct symbol_map map,
                          const double *visits)
{
    double counts[MAX_LEARNED_STATES];
    for (symbol_id k = 0; k < table->symbols; k++) {
        for (uint32_t i = 0; i < sums->states; i++)
            counts[i] = visits[i] * table->emission[(size_t)k * sums->stride + i];
        if (symbol_mapped(map, k) != SYMBOL_UNKNOWN)
            sums_add_symbol(sums, map.to[k], counts);
    }
}

static void count_all(struct emitter *emitter, struct sums *sums, const struct hmm_table *table,
                      struct symbol_map map, const double *visits)
{
    count_moves(sums, table->chain, visits);
    count_emitted(sums, table, map, visits);
    if (!emitter->ops->adopt)
        return;
    sums_add_symbol(sums, ANY_NUMBERS, visits);
    emitter->ops->adopt(emitter, table, visits, sums);
}

struct candidate *candidate_from_table(struct emitter *emitter, const struct hmm_table *table,
                                       struct symbol_map map, uint64_t evidence,
                                       const double *shares)
{
    const struct hmm *chain = table->chain;
    double visits[MAX_LEARNED_STATES] = {0};
    if (shares)
        memcpy(visits, shares, chain->states * sizeof *shares);
    else
        measure_occupancy(chain, visits);
    for (uint32_t i = 0; i < chain->states; i++)
        visits[i] *= (double)MIN(evidence, UINT32_MAX);

    struct candidate *candidate = candidate_new(chain->states);
    count_all(emitter, &candidate->recent, table, map, visits);
    count_all(emitter, &candidate->lasting, table, map, visits);
    candidate->age = evidence;
    return candidate;
}
