// The symbols from which the next is predicted.
#pragma once

#include "common/base/bounds.h"
#include "common/base/symbol.h"

// The end of the sequence so far, oldest first. Zeroed, it is the start of a sequence. It holds
// plain symbols, so it outlives fading and forgetting.
struct context {
    uint32_t length; // under MAX_ORDER only if these are all the symbols since the start
    symbol_id ids[MAX_ORDER];
};

// SYMBOL_END among the `ids` starts the context afresh.
void context_push(struct context *context, const symbol_id *ids, size_t count);
