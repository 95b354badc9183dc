// An alert as clients get it.
#pragma once

#include "daemon/engine/watch/watcher.h"

enum reason { REASON_NEW, REASON_TRANSITION, REASON_MIX, REASON_EARLY_END };

struct alert {
    enum reason reason;
    uint32_t line;
    struct span text, symbol, sequence; // the last two may be empty
    double bits;
    uint64_t repeats;
    // What was expected comes from the nearest normal mix, or else from the context.
    const struct mix_verdict *verdict;
    const struct context *context;
};

void alert_raise(struct intake *intake, const struct alert *alert);
