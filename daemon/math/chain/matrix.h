// The transition matrix of a Markov chain, in compressed rows. What a row's entries leave of 1 is
// shared out as the `backoff` distribution is, which keeps the matrix sparse.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct matrix {
    uint32_t size;
    size_t *row_start; // size + 1 offsets into `column` and `p`
    uint32_t *column;
    double *p;       // positive; each row with entries sums to 1, less its `ending`
    double *ending;  // of each state; if NULL, it is 1 for an empty row and otherwise 0
    double *backoff; // sums to 1; also the start from which a limit is taken, if several exist
    // A state with no entries in its row or column and no back-off mass is not part of the chain.
};

static inline bool matrix_row_is_empty(const struct matrix *matrix, uint32_t state)
{
    return matrix->row_start[state] == matrix->row_start[state + 1];
}

// The probability that the state's next step is drawn from `backoff`.
static inline double matrix_backoff_share(const struct matrix *matrix, uint32_t state)
{
    return matrix->ending ? matrix->ending[state] : matrix_row_is_empty(matrix, state);
}

// The multiplications in one step.
static inline double matrix_work(const struct matrix *matrix)
{
    return (double)(matrix->row_start[matrix->size] + 4 * (size_t)matrix->size);
}

// Zeroed, with room for `entries`.
struct matrix *matrix_new(uint32_t size, size_t entries);
void matrix_free(struct matrix *matrix);
// Makes each state end with its probability in `ending`, and go on from the distribution `start`.
void matrix_restart(struct matrix *matrix, const double *start, const double *ending);
// The block of the given states, whose rows may sum to less than 1. `place` maps each state to its
// index in `states`, if it is there.
struct matrix *matrix_restrict(const struct matrix *matrix, const uint32_t *states, uint32_t count,
                               const uint32_t *place);
// to = P from: the expectation of `from` one step after each state.
void matrix_expect(const struct matrix *matrix, const double *from, double *to);
// to = from P, for any row vector `from`.
void matrix_step(const struct matrix *matrix, const double *from, double *to);
// Moves a distribution over the states `steps` steps on, in place. Once the distribution repeats,
// whole cycles are skipped, which errs by at most 1e-11 in all.
void matrix_advance(const struct matrix *matrix, double *distribution, uint64_t steps);
