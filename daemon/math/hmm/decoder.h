// Online Viterbi: gives out each state as soon as all surviving paths agree on it. What it gives
// does not depend on how the input is cut.
//
// It goes on after an impossible symbol as a filter does; where the chain starts again, the path
// up to there is settled first.
#pragma once

#include "daemon/math/hmm/inference.h"

typedef ARRAY(hmm_state) state_array;

// Calls add to it. Its user zeroes it, and frees the arrays.
struct decoded {
    state_array states;         // newly final
    size_t forced;              // how many of them `max_lag` settled
    ARRAY(uint64_t) impossible; // where such symbols were, in this decoder's count of symbols
};

struct decoder;

// Each call may bring another HMM, with this number of states. Memory follows the actual lag.
struct decoder *decoder_new(uint32_t states, uint32_t max_lag);
void decoder_free(struct decoder *decoder);

// Afterwards at most `max_lag` symbols are undecided.
void decoder_push(struct decoder *decoder, const struct hmm *hmm, struct evidence evidence,
                  struct decoded *out);
// Settles the rest, and starts a new sequence. With `hmm` NULL the sequence is cut off rather than
// ended. If no path can end, it is cut off and its last symbol is called impossible.
void decoder_end(struct decoder *decoder, const struct hmm *hmm, struct decoded *out);

// Appends the best guess for the undecided symbols.
void decoder_tentative(const struct decoder *decoder, state_array *states);
// Symbols pushed, over all sequences.
uint64_t decoder_position(const struct decoder *decoder);

size_t decoder_bytes(const struct decoder *decoder);
void decoder_save(const struct decoder *decoder, struct writer *writer);
struct decoder *decoder_load(struct reader *reader, uint32_t states, uint32_t max_lag);
