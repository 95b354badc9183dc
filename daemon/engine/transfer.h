// A message too large for one frame, on its way in or out. It is never stored.
#pragma once

#include "daemon/engine/task.h"

struct transfer {
    struct timer timer;
    uint32_t number;
    bool outgoing;
    int64_t used;
    char *bytes;
    size_t size;     // of the whole message, all of which counts as memory in use
    size_t received; // of one on its way in
};

// Takes `bytes`.
struct transfer *transfer_new(struct engine *engine, struct span name, char *bytes, size_t size,
                              int64_t now);
void transfer_free(struct engine *engine, struct transfer *transfer);
int64_t transfer_deadline(const struct transfer *transfer);

// A last step: if the reply is too large for one frame, it is kept for `download`.
task_step_fn transfer_large_reply;
