// What a connection holds in one model, and the numbering of its requests to it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/bounds.h"

struct producer {
    char model[MAX_NAME_BYTES + 1]; // first, as the key in a tree
    struct producer *next;          // an older one
    char name[MAX_NAME_BYTES + 1];
    int64_t seq;    // the last given out
    bool lasting;   // the caller named it, and it is never released
    bool numbered;  // a request has been numbered
    bool streaming; // the connection's own stream has been used
    bool stale;     // requests were given up, so `seq` may not be the daemon's
};

static inline bool producer_is_temporary(const struct producer *producer)
{
    return producer->numbered && !producer->lasting;
}
