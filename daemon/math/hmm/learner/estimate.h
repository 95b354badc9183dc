// The M-step: probabilities from sums. None of them is 0.
#pragma once

#include "daemon/math/hmm/learner/sums.h"

// The counts to go by: `recent_weight` of one set and `lasting_weight` of another, plus
// pseudo-counts.
struct estimate {
    const struct sums *recent, *lasting;
    double recent_weight, lasting_weight;
    double move_prior, symbol_prior; // added to each count
    uint32_t symbols;                // how many share the emissions
    const struct emitter *emitter;
};

// Fills and seals the chain. Unless `midway` is NULL, it gets the long-run belief about the state.
void estimate_chain(const struct estimate *estimate, struct hmm *chain, double *midway);
// Fills the factor for each state that makes its emissions sum to `mass`.
void estimate_scales(const struct estimate *estimate, double mass, double *scales);
// Fills P(symbol | state).
void estimate_emission(const struct estimate *estimate, const double *scales, symbol_id id,
                       double *row);
