// A whole sequence made ready for inference with a model's HMM.
#pragma once

#include "daemon/model/hmm/hidden.h"

// Multiplications, and bytes of scratch memory.
struct cost {
    double work;
    size_t bytes;
};

// Zeroed, it is empty.
struct hmm_input {
    const struct hmm *chain;
    const struct vocab *states;
    struct evidence evidence;
    struct hmm *chain_copy;
    struct vocab *states_copy;
};

// Of `passes` times the forward algorithm, which keep `cell_bytes` for each symbol and state.
struct cost hmm_input_cost(const struct hidden *hidden, const struct corpus *corpus, double passes,
                           size_t cell_bytes);
// It borrows the corpus and, unless `copy`, the HMM.
struct hmm_input hmm_input_new(struct hidden *hidden, const struct corpus *corpus,
                               bool skip_unknown, bool copy);
void hmm_input_free(struct hmm_input *input);
// Sets a status that says where no path is left.
void hmm_input_refuse(const struct hmm_input *input, const struct corpus *corpus,
                      struct status *status);
