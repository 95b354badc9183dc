// Rivals for a leader that may be stuck in a poor optimum.
#pragma once

#include "hmm/learner/candidate.h"
#include "rng.h"

// The leader's symbol frequencies, dealt out at random to new states.
struct candidate *propose_restart(const struct candidate *leader, struct rng *rng);
// The leader with two similar states merged and another split. It needs three states. States are
// compared on the symbols of `sample`.
struct candidate *propose_split(const struct candidate *leader, const struct batch *sample,
                                struct rng *rng);
// Renumbers the rival's states so that each takes the name of the leader's that is most like it.
void proposal_take_names(struct candidate *rival, const struct candidate *leader,
                         const struct batch *sample);
