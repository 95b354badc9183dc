// The state of the forward algorithm between two symbols, for the sources in this folder. It is
// kept as scaled probabilities, which are fast, until they cannot hold it, and then as logarithms.
#pragma once

#include "daemon/math/hmm/derived.h"

enum belief_form {
    BELIEF_START,  // before the first symbol; the row is not used
    BELIEF_SCALED, // proportional to the probabilities, with none lost
    BELIEF_LOGS,   // their logarithms
};

struct belief {
    enum belief_form form;
    double *row;
};

// Runs the vector kernel from the belief over `sweep->evidence`, and moves the belief on. The
// caller sets the sweep's `alphas`, `probs` and `prior` too. False, with the belief unchanged, if
// the kernel declines. Evidence of numbers is replaced by its rows, for which `room` has space, and
// its `probs` are log densities.
bool belief_sweep(struct belief *belief, const struct hmm *hmm, struct sweep *sweep, double *room);

// Moves on as far as the evidence is possible, and returns how many symbols that is. Adds their
// log probability to `log_prob`, and fills `probs` unless it is NULL.
size_t belief_advance(struct belief *belief, const struct hmm *hmm, struct evidence evidence,
                      double *probs, double *log_prob);

// The next three need a symbol to have been seen, and fill a row or a double for each state.
void belief_logs(struct belief belief, const struct hmm *hmm, double *logs);
void belief_probabilities(struct belief belief, size_t states, double *probabilities);
// Returns the log probability of ending here. `posterior` is the belief given that it does.
double belief_ending(struct belief belief, const struct hmm *hmm, double *posterior);
