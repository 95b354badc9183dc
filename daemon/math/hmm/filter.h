// The forward algorithm, kept up as a sequence arrives: the belief in each state.
//
// An impossible symbol does not stop it. One that no state emits counts as missing; after any
// other, the chain starts again there with all states equally likely.
#pragma once

#include "daemon/math/hmm/hmm.h"

struct filter;

// At the start of a sequence. Each call may bring another HMM, with this number of states.
struct filter *filter_new(uint32_t states);
struct filter *filter_copy(const struct filter *filter);
void filter_free(struct filter *filter);

// Unless `probs` is NULL, it gets P(symbol | those before), which is 0 for an impossible one.
// Returns the sum of their logarithms. For numbers, `probs` gets those logarithms themselves.
double filter_push(struct filter *filter, const struct hmm *hmm, struct evidence evidence,
                   double *probs);
// Returns the log probability of ending here (0 if the HMM has no `end`), and starts afresh.
double filter_end(struct filter *filter, const struct hmm *hmm);

// Fills P(state at the last symbol | the symbols), a double for each state. False at the start.
bool filter_belief(const struct filter *filter, double *belief);

size_t filter_bytes(const struct filter *filter);
void filter_save(const struct filter *filter, struct writer *writer);
struct filter *filter_load(struct reader *reader, uint32_t states);
