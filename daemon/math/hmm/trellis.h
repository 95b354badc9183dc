// The state of the Viterbi algorithm, for the sources in this folder: the best path into each
// state, as far back as the paths differ. Where they have merged is final (Šrámek, Brejová and
// Vinař, 2007), and can be given out and forgotten.
#pragma once

#include "daemon/math/hmm/derived.h"

typedef ARRAY(hmm_state) state_rows;

struct trellis {
    uint32_t states, stride;
    uint64_t length; // of the sequence so far
    size_t lag;      // symbols undecided
    double offset;   // a path's log probability is this plus its score
    double *scores;  // a row, which the user provides
    state_rows back; // each state's predecessor, in a row for each undecided symbol
};

// The same evidence in logarithms. The caller frees `*memory`. That of numbers stays as it is.
struct evidence evidence_logs(const struct hmm *hmm, struct evidence evidence, double **memory);

// Moves on as far as the evidence is possible, and returns how many symbols that is.
size_t trellis_advance(struct trellis *trellis, const struct hmm *hmm, struct evidence logs);
// Moves on over all of the evidence, which is not in logarithms, and gives out states as they
// become certain, moving `*path` past them. False if it is impossible.
bool trellis_decode(struct trellis *trellis, const struct hmm *hmm, struct evidence evidence,
                    hmm_state **path);
// With nothing undecided, takes in a symbol whose paths all begin there, with these scores.
void trellis_restart(struct trellis *trellis, const double *scores);
// Counts the ending in, if the HMM has one. False, with nothing changed, if no path can end.
bool trellis_end(struct trellis *trellis, const struct hmm *hmm);

// Writes the undecided part of the best path, and returns that path's log probability.
double trellis_trace(const struct trellis *trellis, hmm_state *path);
// Gives out the undecided states on which all paths agree, and returns how many.
size_t trellis_settle(struct trellis *trellis, hmm_state *path);
// Gives out the first `count` undecided states of the best path, and drops the paths that differ.
// `path` has room for all that are undecided, in both of these.
void trellis_force(struct trellis *trellis, size_t count, hmm_state *path);

// How far to advance before settling again: little enough to stay in the cache, but as far as the
// lag, so that the walks back add up to linear time where the paths do not merge.
static inline size_t trellis_stretch(const struct trellis *trellis)
{
    return MAX(trellis->lag, 1024);
}
