#include "daemon/math/hmm/evidence.h"

#include <math.h>

double evidence_log_densities(const struct hmm *hmm, struct evidence numbers, double *rows,
                              double *shifts)
{
    const struct densities *densities = numbers.densities;
    hmm->derived->kernel->densities(&hmm->derived->chain, numbers, rows, shifts);
    for (size_t t = 0; densities->log_base && t < numbers.length; t++)
        for (const double *x = numbers.rows + t * densities->width, *stop = x + densities->width;
             x < stop; x++)
            shifts[t] += isnan(*x) ? 0 : densities->log_base(*x);
    return row_sum(shifts, numbers.length);
}

double evidence_log_row(const struct hmm *hmm, struct evidence evidence, size_t t, double *logs)
{
    double shift = 0;
    struct evidence one = evidence_slice(evidence, hmm->stride, t, 1);
    if (one.densities)
        evidence_log_densities(hmm, one, logs, &shift);
    else
        hmm_log_row(hmm, evidence_row(one, hmm->stride, 0), logs);
    return shift;
}
