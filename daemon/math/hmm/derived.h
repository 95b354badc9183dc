// What `hmm_seal` works out, for the sources in this folder.
#pragma once

#include "daemon/math/hmm/hmm.h"

struct hmm_derived {
    const struct kernel *kernel;
    const struct kernel *widest; // for work that takes no heed of where rows end
    struct kernel_chain chain;
    const double *log_end; // NULL with `end`
    double *memory;        // all the rows above
};

// Room for a row of any HMM, as a local variable.
#define HMM_ROW(name) _Alignas(64) double(name)[KERNEL_MAX_STRIDE]

// Aligned doubles that are not zeroed. The caller frees `*memory`. An aligned allocation would
// cost more than a short input's decoding.
static inline double *scratch_new(size_t count, double **memory)
{
    *memory = mem_resize(NULL, count + 8, sizeof(double));
    return *memory + -(uintptr_t)*memory % 64 / sizeof(double);
}

// Writes the logarithms of one row.
static inline void hmm_log_row(const struct hmm *hmm, const double *row, double *logs)
{
    hmm->derived->kernel->log((struct evidence){row, 1, NULL, 1, NULL}, hmm->stride, logs);
}

static inline double hmm_log_normalise(const struct hmm *hmm, double *logs)
{
    return hmm->derived->kernel->log_normalise(&hmm->derived->chain, logs);
}

// Adds to each state's score the log probability of its move into `next`.
static inline void scores_add_moves(const struct hmm *hmm, size_t next, double *scores)
{
    for (size_t i = 0; i < hmm->states; i++)
        scores[i] += hmm->derived->chain.log_inbound[next * hmm->stride + i];
}

static inline double row_sum(const double *row, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += row[i];
    return sum;
}

static inline double row_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

// Scales a row to a sum of 1, unless it is all zeros. Returns what it summed to.
static inline double row_normalise(double *row, size_t count)
{
    double sum = row_sum(row, count);
    for (size_t i = 0; sum > 0 && i < count; i++)
        row[i] /= sum;
    return sum;
}

// The first of the largest.
static inline size_t row_best(const double *row, size_t count)
{
    size_t best = 0;
    double top = row[0];
    for (size_t i = 1; i < count; i++) {
        best = row[i] > top ? i : best;
        top = row[i] > top ? row[i] : top;
    }
    return best;
}
