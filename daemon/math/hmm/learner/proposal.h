// Rivals for a leader that may be stuck in a poor optimum.
//
// Only a rival's recent sums are perturbed at random, to part its new states. Its lasting sums are
// shared out evenly, so that no noise lingers in the rare symbols.
#pragma once

#include "common/base/rng.h"
#include "daemon/math/hmm/learner/candidate.h"

// Either all counts are shared out again, or state `freed` is merged into `kept` and then takes
// half of `split`.
struct proposal {
    bool restarts;
    bool sticky; // the new states begin by mostly following themselves, or else each other
    uint32_t kept, freed, split;
};

// Makes a little more of a rival that began as a new candidate, and returns whether it is whole.
bool proposal_build(const struct proposal *proposal, struct candidate *rival,
                    const struct candidate *leader, struct rng *rng);

void proposal_save(const struct proposal *proposal, struct writer *writer);
struct proposal proposal_load(struct reader *reader, uint32_t states);
