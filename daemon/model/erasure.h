// Forgetting: takes a secret out of a model and its streams.
#pragma once

#include "daemon/model/model.h"

// A stretch of the input's symbols.
struct run {
    size_t start, length;
};

// Set the first four, and zero the rest.
struct erasure {
    const struct corpus *input; // whose last sequence is ended
    struct span text;           // from which it was read; empty if it came as symbols
    bool exact;                 // longer symbols that hold the text stay
    bool all;                   // they go, however many they are

    ARRAY(struct run) runs;
    ARRAY(struct span) texts; // those of the secret
    struct token_list normal; // holds the ones that had to be normalised
    struct secret *secret;
    id_array holders; // the model's symbols that hold the secret
    symbol_id *ids;   // the model's number for each distinct symbol of the input
};

void erasure_free(struct erasure *erasure);

// The steps, in their order, all under the model's lock. The slow ones may run on any thread.
// Slow. Finds what is to go, and refuses if that is more than the caller can have meant, or more
// work than MAX_FORGET_VISITS. It changes nothing.
bool erasure_plan(struct erasure *erasure, const struct model *model, struct status *status);
// Clears the text that streams hold. Returns whether the model had learned the secret.
bool erasure_clear_streams(struct erasure *erasure, struct model *model, int64_t now);
// Slow.
void erasure_apply(const struct erasure *erasure, struct model *model);
