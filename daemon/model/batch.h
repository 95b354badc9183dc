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
};

// No symbol is empty, so an empty token stands for a missing observation.
static inline bool token_is_missing(struct token token)
{
    return token.text && token.size == 0;
}
