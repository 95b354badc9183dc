// Emissions of symbols. States are compared on the symbols of one batch, so that the cost does not
// grow with the alphabet.
#include <math.h>

#include "common/base/bounds.h"
#include "daemon/math/hmm/learner/emitter.h"

static struct evidence lay_out(const struct estimate *estimate, const struct minibatch *batch,
                               struct layout *layout)
{
    const struct sums *sums = estimate->lasting;
    double scales[MAX_LEARNED_STATES];
    if (batch->distinct > layout->row_count) {
        layout->row_count = MIN(2 * batch->distinct, MAX_BATCH);
        free(layout->rows);
        layout->rows = hmm_rows_new(sums->states, layout->row_count);
    }
    estimate_scales(estimate, 1, scales);
    for (size_t k = 0; k < batch->distinct; k++)
        estimate_emission(estimate, scales, batch->symbols[k], layout->rows + k * sums->stride);
    return (struct evidence){layout->rows, batch->distinct, batch->index, .length = batch->length};
}

// For each distinct symbol of a sample, how many of the sums' symbols it stands for.
static void weigh_sample(const struct sums *sums, const struct minibatch *sample, double *weights)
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

static double pair_disagreement(const struct sums *sums, uint32_t a, uint32_t b,
                                const struct minibatch *sample, const double *weights)
{
    const double *totals = sums_extra(sums, ROW_EMITTED);
    double sum = 0;
    for (uint32_t k = 0; k < sample->distinct; k++) {
        const float *row = sums_row(sums, sample->symbols[k]);
        if (row)
            sum += weights[k] * disagreement(row[a], row[b], totals[a], totals[b]);
    }
    return sum;
}

static void compare(const struct emitter *emitter, const struct sums *sums,
                    const struct minibatch *sample, double *disagreements)
{
    (void)emitter;
    double weights[MAX_BATCH];
    weigh_sample(sums, sample, weights);
    for (uint32_t i = 0; i < sums->states; i++)
        for (uint32_t j = i + 1; j < sums->states; j++)
            disagreements[i * sums->states + j] = pair_disagreement(sums, i, j, sample, weights);
}

static void overlap(const struct emitter *emitter, const struct sums *leader,
                    const struct sums *rival, const struct minibatch *sample, double *overlaps)
{
    (void)emitter;
    uint32_t states = leader->states;
    double weights[MAX_BATCH];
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
}

const struct emitter_ops symbol_emitter = {
    .lay_out = lay_out, .compare = compare, .overlap = overlap};
