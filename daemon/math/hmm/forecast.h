// What an HMM expects next. `belief` is a distribution over the state at the last symbol, a
// double for each state, or NULL at the start of a sequence.
#pragma once

#include "common/base/rng.h"
#include "common/base/vocab.h"
#include "daemon/math/chain/matrix.h"
#include "daemon/math/hmm/inference.h"
#include "daemon/math/ranking.h"

// Offers the symbols, `steps` from now, whose text in `names` starts with `prefix`. The ranking's
// `end` is the probability of having ended by then.
void hmm_predict(const struct hmm_table *table, const double *belief, uint64_t steps,
                 const struct vocab *names, struct span prefix, struct ranking *ranking);

// Fills the mean and variance of each of the table's `width` numbers, `steps` from now, given that
// the sequence lasts so long. Returns the probability that it does not.
double hmm_predict_numbers(const struct hmm_table *table, const double *belief, uint64_t steps,
                           struct distribution *expected);

// Draws up to `length` states and known symbols, fewer only on drawing the end, and returns how
// many. Emissions are raised to 1 / temperature; 0 takes the likeliest.
size_t hmm_sample(const struct hmm_table *table, const double *belief, double temperature,
                  struct rng *rng, size_t length, symbol_id *symbols, hmm_state *states);

// The same for a table of numbers, `width` for each state drawn. The temperature scales a variance.
size_t hmm_sample_numbers(const struct hmm_table *table, const double *belief, double temperature,
                          struct rng *rng, size_t length, double *numbers, hmm_state *states);

// The hidden chain while the sequence goes on; its back-off is the start. The caller frees it.
struct matrix *hmm_matrix(const struct hmm *hmm);
