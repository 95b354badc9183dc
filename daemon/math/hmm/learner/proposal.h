// Rivals for a leader that may be stuck in a poor optimum.
//
// Only a rival's recent sums are perturbed at random, to part its new states. Its lasting sums are
// shared out evenly, so that no noise lingers in the rare symbols.
#pragma once

#include "common/base/rng.h"
#include "daemon/math/hmm/learner/candidate.h"

// Makes a little more of a rival that began as a new candidate, and returns whether it is whole.
bool proposal_build(const struct proposal *proposal, struct candidate *rival,
                    const struct candidate *leader, const struct emitter *emitter,
                    const struct minibatch *sample, struct rng *rng);

void proposal_save(const struct proposal *proposal, struct writer *writer);
struct proposal proposal_load(struct reader *reader, uint32_t states);
