// How alike states are.
#pragma once

#include "common/base/rng.h"
#include "daemon/math/hmm/learner/emitter.h"

struct pair {
    uint32_t first, second;
};

// Two states that are cheap to merge, though not always the cheapest. The busier comes first.
struct pair similarity_choose_pair(const struct emitter *emitter, const struct sums *sums,
                                   const struct minibatch *sample, struct rng *rng);
// Pairs each of the leader's states i with the rival's state `sources[i]`, the most alike first.
void similarity_match(const struct emitter *emitter, const struct sums *leader,
                      const struct sums *rival, const struct minibatch *sample, uint32_t *sources);
