// Forgetting: takes a secret out of a model and its streams.
#pragma once

#include "daemon/model/model.h"

// A stretch of the secret's symbols.
struct run {
    size_t start, length;
};

// Set `secret` and `text`, and zero the rest.
struct erasure {
    const struct corpus *secret; // whose last sequence is ended
    struct span text;            // from which it was read; empty if it came as symbols
    struct secret *texts;        // to look for in what is not a symbol
    ARRAY(struct run) runs;
    symbol_id *ids; // the model's number for each distinct symbol
};

void erasure_free(struct erasure *erasure);

// The steps, in their order. The first finds the runs, and refuses work past MAX_FORGET_VISITS.
bool erasure_plan(struct erasure *erasure, const struct model *model, struct status *status);
// Clears the text that streams hold. Returns whether the model knows every symbol of the secret.
bool erasure_clear_streams(struct erasure *erasure, struct model *model, int64_t now);
// The slow step, which may run on any thread that has the model alone.
void erasure_apply(const struct erasure *erasure, struct model *model);
