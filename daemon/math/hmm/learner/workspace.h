// The E-step on a batch, and its working memory, which holds nothing that affects a result.
#pragma once

#include "daemon/math/hmm/learner/emitter.h"

struct workspace;

struct workspace *workspace_new(uint32_t states, bool has_end);
void workspace_free(struct workspace *workspace);

// The counts are valid until the workspace is used again.
struct expected_counts workspace_expect(struct workspace *workspace,
                                        const struct estimate *estimate,
                                        const struct minibatch *batch);
// Only the log probability.
double workspace_score(struct workspace *workspace, const struct estimate *estimate,
                       const struct minibatch *batch);
