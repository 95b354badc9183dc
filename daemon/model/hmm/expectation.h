// The E-step: what an HMM expects its hidden path to have been, given the evidence.
#pragma once

#include "hmm/hmm.h"

// A stretch of one sequence.
struct stretch {
    struct evidence evidence;
    const double *before; // the belief at the symbol before it; NULL at the start of a sequence
    size_t counted;       // how many symbols count, at least 1; the rest only lend hindsight
    bool ends;            // the sequence ends after the last symbol
};

// Sums over the counted symbols, in memory from `hmm_rows_new`. They are added to, and any may be
// NULL.
struct expectation {
    double *start;      // of the first state, if there is no `before`
    double *transition; // a row for each state: the moves into counted symbols, from `before` too
    double *end;        // of the last state, if the stretch ends and all of it counts
    double *emission;   // a row for each row of the evidence
    bool by_position;   // `emission` has a row for each counted symbol instead: the posteriors
};

// Working memory, kept between calls for speed. It holds nothing that affects a result.
struct smoother;

struct smoother *smoother_new(uint32_t states);
void smoother_free(struct smoother *smoother);
size_t smoother_bytes(const struct smoother *smoother);

// Returns the log probability of the counted symbols, with that of the ending if it counts.
// Unless `after` is NULL, it gets the filtered belief at the last counted symbol, a double for
// each state; it may be `before`. If the stretch is impossible: -INFINITY, and nothing is changed.
double smoother_expect(struct smoother *smoother, const struct hmm *hmm, struct stretch stretch,
                       struct expectation sums, double *after);
