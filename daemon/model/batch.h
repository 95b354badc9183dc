// The unit in which input passes through a model.
#pragma once

#include "common/text/tokenizer.h"
#include "daemon/model/event.h"

enum { BATCH_SYMBOLS = 4096 };

// Up to BATCH_SYMBOLS symbols of one stream, with the ends of sequences among them.
struct batch {
    const struct token *tokens;
    const symbol_id *ids; // SYMBOL_END where a token has no text; SYMBOL_UNKNOWN if not learning
    size_t count;
    const struct token *labels; // one for each token, or NULL
    const struct event *event;  // behind a batch of one, or NULL
    // For a model of numbers, `width` of them for each token, with NaN for a missing one; otherwise
    // NULL. Its `ids` are then SYMBOL_UNKNOWN or SYMBOL_END, and its probabilities are logarithms.
    const double *values;
    uint32_t width;
};

// No symbol is empty, so an empty token stands for a missing observation.
static inline bool token_is_missing(struct token token)
{
    return token.text && token.size == 0;
}
