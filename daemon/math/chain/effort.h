// How much work one figure of the analysis may take. It is counted, not timed, so that answers
// repeat, and it holds for each class of the chain, so that their sum is bounded too.
#pragma once

#include <stdint.h>

struct effort {
    uint64_t steps;        // products of a vector with the sparse matrix
    uint32_t dense_states; // the largest class that may be written out in full
};
