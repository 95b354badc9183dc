// Putting a model together from the parts that its settings call for.
#pragma once

#include "daemon/model/model.h"

// Takes `vocab`, which is empty unless the model is about to be loaded. NULL if a pattern or an HMM
// among the settings is refused.
struct model *model_new(const struct settings *settings, struct vocab *vocab,
                        struct status *status);
// Frees its streams too. Accepts NULL.
void model_free(struct model *model);
