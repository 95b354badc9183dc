#include "daemon/math/hmm/learner/likeness.h"

#include <math.h>

// One column's part in the chi-squared statistic between two rows with these totals.
static double disagreement(double a, double b, double total_a, double total_b)
{
    double gap = a * total_b - b * total_a, spread = (a + b) * total_a * total_b;
    return spread > 0 ? gap * gap / spread : 0;
}

// For each distinct symbol of a sample, how many of the sums' symbols it stands for.
static void weigh_sample(const struct sums *sums, const struct batch *sample, double *weights)
{
    memset(weights, 0, sample->distinct * sizeof *weights);
    double each = sums_mass(sums) * sums->unit / sample->length;
    for (uint32_t t = 0; t < sample->length; t++)
        weights[sample->index[t]] += each;
    for (uint32_t k = 0; k < sample->distinct; k++) {
        const float *row = sums_row(sums, sample->symbols[k]);
        double total = 0;
        for (uint32_t i = 0; row && i < sums->states; i++)
            total += row[i];
        weights[k] = total > 0 ? weights[k] / total : 0;
    }
}

// Merging loses nothing if the two states emit alike, nor if they come and go alike, so the cost
// is the product of the two disagreements.
static double merge_cost(const struct sums *sums, struct pair pair, const struct batch *sample,
                         const double *weights)
{
    const double *totals = sums_extra(sums, ROW_EMITTED);
    double total_a = totals[pair.first], total_b = totals[pair.second], emissions = 0;
    for (uint32_t k = 0; k < sample->distinct; k++) {
        const float *row = sums_row(sums, sample->symbols[k]);
        if (row)
            emissions +=
                weights[k] * disagreement(row[pair.first], row[pair.second], total_a, total_b);
    }
    double moves = 0;
    for (uint32_t i = 0; i < sums->states; i++) {
        const double *into = sums_moves(sums, i);
        moves += disagreement(into[pair.first], into[pair.second], total_a, total_b) +
                 disagreement(sums_moves(sums, pair.first)[i], sums_moves(sums, pair.second)[i],
                              total_a, total_b);
    }
    return emissions * moves / (total_a + total_b + 1);
}

struct pair likeness_choose_pair(const struct sums *sums, const struct batch *sample,
                                 struct rng *rng)
{
    double weights[MAX_BATCH], least = INFINITY;
    weigh_sample(sums, sample, weights);
    const double *totals = sums_extra(sums, ROW_EMITTED);
    struct pair chosen = {0, 1};
    for (uint32_t i = 0; i < sums->states; i++)
        for (uint32_t j = i + 1; j < sums->states; j++) {
            double cost =
                merge_cost(sums, (struct pair){i, j}, sample, weights) * (0.1 + rng_uniform(rng));
            if (cost < least) {
                least = cost;
                chosen = totals[i] >= totals[j] ? (struct pair){i, j} : (struct pair){j, i};
            }
        }
    return chosen;
}

// overlaps[i * states + j] is the Bhattacharyya coefficient of the emissions of the leader's state
// i and the rival's state j.
static double *measure_overlaps(const struct sums *leader, const struct sums *rival,
                                const struct batch *sample)
{
    uint32_t states = leader->states;
    double weights[MAX_BATCH], *overlaps = mem_new((size_t)states * states, sizeof *overlaps);
    weigh_sample(leader, sample, weights);
    for (uint32_t k = 0; k < sample->distinct; k++) {
        const float *old = sums_row(leader, sample->symbols[k]);
        const float *new = sums_row(rival, sample->symbols[k]);
        for (uint32_t i = 0; old && new &&i < states; i++)
            for (uint32_t j = 0; j < states; j++)
                overlaps[i * states + j] += weights[k] * sqrt((double)old[i] * new[j]);
    }
    for (uint32_t i = 0; i < states; i++)
        for (uint32_t j = 0; j < states; j++)
            overlaps[i * states + j] /=
                sqrt(sums_extra(leader, ROW_EMITTED)[i] * sums_extra(rival, ROW_EMITTED)[j]) + 1;
    return overlaps;
}

void likeness_match(const struct sums *leader, const struct sums *rival, const struct batch *sample,
                    uint32_t *sources)
{
    uint32_t states = leader->states;
    double *overlaps = measure_overlaps(leader, rival, sample);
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
