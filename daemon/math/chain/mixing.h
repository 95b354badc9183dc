// The mixing time: the fewest steps after which every start is within total variation 1/4 of the
// stationary distribution. It is computed, since λ₂ gives only the rate in the limit.
#pragma once

#include "daemon/math/chain/effort.h"
#include "daemon/math/chain/matrix.h"

// The most that is kept of the powers of a dense matrix.
enum { MIXING_SQUARES_BYTES = 64 << 20 };

// For a chain with one closed class, which is aperiodic. Returns false if it is only an estimate:
// the slowest of the starts tried, carried on at the rate `lambda2` if even one took too long.
bool mixing_find(const struct matrix *matrix, const double *stationary, double lambda2,
                 struct effort effort, int64_t *time);
