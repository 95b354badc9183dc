#include "daemon/math/hmm/learner/similarity.h"

#include <math.h>

// Merging loses nothing if the two states emit alike, nor if they come and go alike, so the cost
// is the product of the two disagreements.
static double merge_cost(const struct sums *sums, struct pair pair, double emissions)
{
    const double *totals = sums_extra(sums, ROW_EMITTED);
    double total_a = totals[pair.first], total_b = totals[pair.second];
    double moves = 0;
    for (uint32_t i = 0; i < sums->states; i++) {
        const double *into = sums_moves(sums, i);
        moves += disagreement(into[pair.first], into[pair.second], total_a, total_b) +
                 disagreement(sums_moves(sums, pair.first)[i], sums_moves(sums, pair.second)[i],
                              total_a, total_b);
    }
    return emissions * moves / (total_a + total_b + 1);
}

struct pair similarity_choose_pair(const struct emitter *emitter, const struct sums *sums,
                                   const struct minibatch *sample, struct rng *rng)
{
    double *emissions = mem_new((size_t)sums->states * sums->states, sizeof *emissions);
    double least = INFINITY;
    emitter->ops->compare(emitter, sums, sample, emissions);
    const double *totals = sums_extra(sums, ROW_EMITTED);
    struct pair chosen = {0, 1};
    for (uint32_t i = 0; i < sums->states; i++)
        for (uint32_t j = i + 1; j < sums->states; j++) {
            double cost = merge_cost(sums, (struct pair){i, j}, emissions[i * sums->states + j]) *
                          (0.1 + rng_uniform(rng));
            if (cost < least) {
                least = cost;
                chosen = totals[i] >= totals[j] ? (struct pair){i, j} : (struct pair){j, i};
            }
        }
    free(emissions);
    return chosen;
}

void similarity_match(const struct emitter *emitter, const struct sums *leader,
                      const struct sums *rival, const struct minibatch *sample, uint32_t *sources)
{
    uint32_t states = leader->states;
    double *overlaps = mem_new((size_t)states * states, sizeof *overlaps);
    emitter->ops->overlap(emitter, leader, rival, sample, overlaps);
    for (uint32_t matched = 0; matched < states; matched++) {
        uint32_t best = 0;
        for (uint32_t at = 0; at < states * states; at++)
            best = overlaps[at] > overlaps[best] ? at : best;
        uint32_t name = best / states;
        sources[name] = best % states;
        for (uint32_t i = 0; i < states; i++)
            overlaps[name * states + i] = overlaps[i * states + sources[name]] = -1;
    }
    free(overlaps);
}
