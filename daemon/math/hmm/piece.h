// Exact decoding of a sequence too long to hold, a piece at a time. All that the rest of it says
// about a piece is in two checkpoints, of a few numbers for each state. A pass through the pieces
// gives each its `before`, a pass back its `after`, and then each can be decoded alone.
#pragma once

#include "daemon/math/hmm/hmm.h"

// At the last symbol before a piece.
struct checkpoint_before {
    double offset; // the best path into a state has this log probability plus its score
    _Alignas(64) double scores[KERNEL_MAX_STRIDE];
    double log_belief[KERNEL_MAX_STRIDE];
};

// At a piece's last symbol, given all of the sequence.
struct checkpoint_after {
    hmm_state state; // on the best path
    _Alignas(64) double posterior[KERNEL_MAX_STRIDE];
};

struct hmm_piece {
    struct evidence evidence;               // not empty
    const struct checkpoint_before *before; // NULL for the first piece
    const struct checkpoint_after *after;   // NULL for the last, and on the first pass
    bool ends;                              // the sequence does, if there is no `after`

    // What decoding it gives to the next piece, and to the one before.
    struct checkpoint_before next;
    struct checkpoint_after previous;
};

// Fills `path` and, unless it is NULL, a zeroed row of `posterior` for each symbol. Returns the log
// probability of the best path up to the piece's end, or -INFINITY if there is none.
double hmm_decode_piece(const struct hmm *hmm, struct hmm_piece *piece, hmm_state *path,
                        double *posterior);

void checkpoint_before_save(const struct checkpoint_before *before, uint32_t states,
                            struct writer *writer);
void checkpoint_after_save(const struct checkpoint_after *after, uint32_t states,
                           struct writer *writer);
// False unless the bytes are such a checkpoint, of this many states.
bool checkpoint_before_load(struct checkpoint_before *before, uint32_t states, struct span bytes);
bool checkpoint_after_load(struct checkpoint_after *after, uint32_t states, struct span bytes);
