// The forward and backward algorithms in plain scalar code, a symbol at a time and in logarithms,
// where nothing underflows. They are what the vector loops are tested against, and what takes
// over where those decline.
#pragma once

#include "kernel.h"

// Shifts `logs` so that their exponentials sum to 1, and returns the shift's opposite: the
// logarithm of what they summed to. If that is -INFINITY, they stay as they are.
double reference_normalise(double *logs, size_t count);

// Fills `after` with the log belief at a symbol whose evidence is `row`, from that at the symbol
// before it, which is NULL at the start. Returns the symbol's log probability.
double reference_forward(const struct kernel_chain *chain, const double *before, const double *row,
                         double *after);

// Takes `posterior` one symbol back, to where the log belief was `before`. Adds the expected moves
// between the two to `transitions`, unless that is NULL.
void reference_backward(const struct kernel_chain *chain, const double *before, double *posterior,
                        double *transitions);
