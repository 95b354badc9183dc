// The E-step: what an HMM expects its hidden path to have been, given the evidence.
#pragma once

#include "daemon/math/hmm/fit.h"
#include "daemon/math/hmm/moments.h"

// A stretch of one sequence, not empty.
struct stretch {
    struct evidence evidence;
    const double *before; // the belief at the symbol before it; NULL at the start of a sequence
    bool ends;            // the sequence ends after the last symbol
};

// Sums over the symbols, in memory from `hmm_rows_new`. They are added to, and any may be NULL.
struct expectation {
    double *start;          // of the first state, if there is no `before`
    double *transition;     // a row for each state: the moves out of it, from `before` too
    double *end;            // of the last state, if the stretch ends
    double *emission;       // a row for each row of the evidence; for numbers, one for all of them
    bool by_position;       // `emission` has a row for each symbol instead: the posteriors
    struct moment *moments; // of numbers: one for each column of each state
};

// Working memory, kept between calls for speed. It holds nothing that affects a result.
struct smoother;

struct smoother *smoother_new(uint32_t states);
void smoother_free(struct smoother *smoother);

// Returns the stretch's log probability. If that is -INFINITY, nothing is added.
double smoother_expect(struct smoother *smoother, const struct hmm *hmm, struct stretch stretch,
                       struct expectation sums);

// The same, but unless `letters` is NULL it has a byte for each position, and the evidence's
// `index` has the row of each value of those.
double smoother_expect_letters(struct smoother *smoother, const struct hmm *hmm,
                               struct stretch stretch, const char *letters,
                               struct expectation sums);

// The same for each of the sequences in the evidence, which give only their `ends`. If one has no
// path, the result is -INFINITY and `failed` is that one.
double hmm_expect(const struct hmm *hmm, struct evidence evidence, struct sequences sequences,
                  bool ends, struct expectation sums, size_t *failed);

// The states around a piece of a longer sequence, as rows from `hmm_rows_new`.
struct piece_edges {
    const double *log_before; // the log belief at the symbol before it; NULL at the start
    const double *last;       // the posterior at its last symbol; NULL if nothing follows
    double *log_belief;       // gets the log belief at its last symbol
    double *earlier;          // gets the posterior at the symbol before it
};

// The same for such a piece, whose stretch has no `before`.
double smoother_expect_piece(struct smoother *smoother, const struct hmm *hmm,
                             struct stretch stretch, struct piece_edges edges,
                             struct expectation sums);
