#include "daemon/math/hmm/learner/estimate.h"

#include "common/base/bounds.h"
#include "daemon/math/hmm/derived.h"

static double move_count(const struct estimate *estimate, uint32_t row, uint32_t state)
{
    return estimate->recent_weight * sums_moves(estimate->recent, row)[state] +
           estimate->lasting_weight * sums_moves(estimate->lasting, row)[state];
}

static void scale_row(double *row, uint32_t states, double factor)
{
    for (uint32_t i = 0; i < states; i++)
        row[i] *= factor;
}

// Where few sequences have started, the start is like any other symbol.
static void estimate_start(const struct estimate *estimate, uint32_t states, double *start)
{
    for (uint32_t i = 0; i < states; i++)
        start[i] = move_count(estimate, states + ROW_EMITTED, i) + estimate->move_prior;
    scale_row(start, states, estimate->move_prior * states / row_sum(start, states));
    for (uint32_t i = 0; i < states; i++)
        start[i] += move_count(estimate, states + ROW_STARTS, i);
    scale_row(start, states, 1 / row_sum(start, states));
}

void estimate_chain(const struct estimate *estimate, struct hmm *chain, double *midway)
{
    uint32_t states = chain->states;
    for (uint32_t i = 0; i < states; i++) {
        double *row = chain->transition + (size_t)i * chain->stride;
        for (uint32_t j = 0; j < states; j++)
            row[j] = move_count(estimate, i, j) + estimate->move_prior;
        double moved = row_sum(row, states);
        double ended =
            chain->end ? move_count(estimate, states + ROW_ENDS, i) + estimate->move_prior : 0;
        scale_row(row, states, 1 / (moved + ended));
        if (chain->end)
            chain->end[i] = ended / (moved + ended);
        if (midway)
            midway[i] = moved + ended;
    }
    if (midway)
        scale_row(midway, states, 1 / row_sum(midway, states));
    estimate_start(estimate, states, chain->start);
    hmm_seal(chain);
}

void estimate_scales(const struct estimate *estimate, double mass, double *scales)
{
    uint32_t states = estimate->lasting->states;
    double prior = estimate->symbol_prior * estimate->symbols;
    for (uint32_t i = 0; i < states; i++)
        scales[i] = mass / (move_count(estimate, states + ROW_EMITTED, i) + prior);
}

void estimate_emission(const struct estimate *estimate, const double *scales, symbol_id id,
                       double *restrict row)
{
    static const float NONE[MAX_LEARNED_STATES];
    const float *recent = sums_row(estimate->recent, id),
                *lasting = sums_row(estimate->lasting, id);
    recent = recent ? recent : NONE;
    lasting = lasting ? lasting : NONE;
    for (size_t i = 0; i < estimate->lasting->states; i++)
        row[i] = scales[i] * (estimate->recent_weight * recent[i] +
                              estimate->lasting_weight * lasting[i] + estimate->symbol_prior);
}
