// Evidence in the forms that the kernels read, for the sources in this folder. That of numbers is
// worked out a block at a time, so it stays in the cache and takes no memory for the sequence.
#pragma once

#include "daemon/math/hmm/derived.h"

// Writes the log densities of at most KERNEL_BLOCK vectors to `rows`, each row less its largest, so
// that an outlier costs the other positions no precision. Those go to `shifts`; returns their sum.
double evidence_log_densities(const struct hmm *hmm, struct evidence numbers, double *rows,
                              double *shifts);
// Writes the logarithms of any evidence at one position, and returns what is to be added to each.
double evidence_log_row(const struct hmm *hmm, struct evidence evidence, size_t t, double *logs);
