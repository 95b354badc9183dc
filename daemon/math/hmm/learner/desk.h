// The E-step on a batch, and its working memory, which holds nothing that affects a result.
#pragma once

#include "daemon/math/hmm/learner/estimate.h"

struct desk;

struct desk *desk_new(uint32_t states, bool has_end);
void desk_free(struct desk *desk);

// The findings are valid until the desk is used again.
struct findings desk_expect(struct desk *desk, const struct estimate *estimate,
                            const struct batch *batch);
// Only the log probability.
double desk_score(struct desk *desk, const struct estimate *estimate, const struct batch *batch);
