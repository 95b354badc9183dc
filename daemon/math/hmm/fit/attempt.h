// Baum-Welch to convergence, from the best of several starts.
#pragma once

#include "daemon/math/hmm/fit.h"

// One start, and how far it has come. Set `table`, which it owns, and zero the rest.
struct attempt {
    struct hmm_table *table;
    double_array log_probs; // before each step
    double *shares;         // of the states, at the last step
    bool converged;
    bool failed;       // it was cancelled, or a sequence has no path
    size_t impossible; // that sequence
};

struct stopping {
    size_t steps;     // at most, in all
    double tolerance; // the least gain in log likelihood that is worth another step
};

void attempt_free(struct attempt *attempt);
void attempt_continue(struct attempt *attempt, struct sequences sequences,
                      struct stopping stopping);
// Numbers the states by rising mean, or for symbols by falling share. Starts that reach the same
// optimum tie but for rounding, so the winner's own numbering would depend on the processor.
void attempt_sort_states(struct attempt *attempt);
// Successive halving: all take `steps` steps, the better half takes twice as many, and so on.
// Returns the one that is left, which may have steps to go, and frees the others.
struct attempt attempts_choose(struct attempt *attempts, size_t count, size_t steps,
                               struct sequences sequences, struct stopping stopping);
