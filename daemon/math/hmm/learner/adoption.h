// Turning a fitted HMM back into sums to go on from.
#pragma once

#include "daemon/math/hmm/learner/candidate.h"

// A candidate whose answer is the table, as if counted from `evidence` symbols. Row k of the table
// is symbol `map.to[k]`. `shares` is as for `learner_adopt`.
struct candidate *candidate_from_table(struct emitter *emitter, const struct hmm_table *table,
                                       struct symbol_map map, uint64_t evidence,
                                       const double *shares);
