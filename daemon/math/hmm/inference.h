// Exact inference on a whole sequence, on any thread. Zeros are exact, nothing underflows and
// nothing is NaN. `ends` says that the sequence ends here, which counts if the HMM has `end`.
// Log probabilities are natural, and -INFINITY where no path exists. An empty sequence has 0.
#pragma once

#include "daemon/math/hmm/hmm.h"

double hmm_likelihood(const struct hmm *hmm, struct evidence evidence, bool ends);

// Fills `path`, which has room for the sequence, and returns its log probability.
double hmm_viterbi(const struct hmm *hmm, struct evidence evidence, bool ends, hmm_state *path);

// Fills up to `wanted` paths, best first and one after another, and returns how many are possible.
size_t hmm_best_paths(const struct hmm *hmm, struct evidence evidence, bool ends, size_t wanted,
                      hmm_state *paths, double *log_probs);

// The position of the first symbol that no path reaches; the length if only the end is impossible.
size_t hmm_first_impossible(const struct hmm *hmm, struct evidence evidence);
