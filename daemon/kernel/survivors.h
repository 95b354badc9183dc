// The distinct states through which the best paths pass, followed back from the last symbol.
#pragma once

#include <math.h>

#include "daemon/kernel/kernel.h"

struct survivors {
    size_t count;
    hmm_state states[KERNEL_MAX_STRIDE];
    bool seen[KERNEL_MAX_STRIDE]; // all false between steps
};

static inline void survivors_begin(struct survivors *live, const double *scores, size_t states)
{
    size_t count = 0;
    for (size_t i = 0; i < states; i++) {
        live->seen[i] = false;
        if (scores[i] > -INFINITY)
            live->states[count++] = (hmm_state)i;
    }
    live->count = count;
}

// `back` holds each one's predecessor.
static inline void survivors_step_back(struct survivors *live, const hmm_state *back)
{
    size_t distinct = 0;
    for (size_t k = 0; k < live->count; k++) {
        hmm_state before = back[live->states[k]];
        live->states[distinct] = before; // kept only if new: a branch would be hard to predict
        distinct += live->seen[before] ? 0 : 1;
        live->seen[before] = true;
    }
    for (size_t k = 0; k < distinct; k++)
        live->seen[live->states[k]] = false;
    live->count = distinct;
}
