// The policy as a part of the model: what it holds across all sequences.
#pragma once

#include "daemon/model/model.h"

// Adds the detectors and the policy itself to the model's parts.
struct policy *policy_new(struct model *model);
// Whether the warm-up is over.
bool policy_warm(const struct policy *policy);
// Counts lines toward the warm-up.
void policy_add_lines(struct policy *policy, uint64_t lines);
// Takes what an alert showed as normal from now on, given its `signature`, which is not 0.
void policy_accept(struct policy *policy, uint64_t signature);
