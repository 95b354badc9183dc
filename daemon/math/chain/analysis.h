// The long-run behaviour of a Markov chain.
#pragma once

#include <stdbool.h>

#include "daemon/math/chain/matrix.h"

struct analysis {
    double *stationary; // a probability for each state; the caller frees it
    bool unique;
    uint32_t closed_classes;
    uint64_t period;     // the least common multiple over the closed classes
    double lambda2;      // the second-largest modulus of an eigenvalue
    int64_t mixing_time; // steps until every start is within total variation 1/4; -1 if never
    double entropy_rate; // bits a step, under `stationary`
    // Which figures are estimates, because the chain is too large to settle them in time.
    bool stationary_estimated, lambda2_estimated, mixing_time_estimated;
};

// The chain must have a state. Safe on any thread.
// The most memory that the next function takes.
size_t chain_analysis_bytes(const struct matrix *matrix);
struct analysis chain_analyse(const struct matrix *matrix);
