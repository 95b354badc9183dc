// A message too large for one frame, on its way in or out. It is never stored.
#pragma once

#include "daemon/engine/task.h"

struct transfer {
    struct timer timer;
    uint32_t number;
    bool outgoing;
    int64_t used;
    size_t size; // of the whole message
    char *bytes; // its start, which counts as memory in use
    size_t held;
    int file;        // a spill file with the rest, if there is any
    size_t received; // of one on its way in
};

void transfer_free(struct engine *engine, struct transfer *transfer);
int64_t transfer_deadline(const struct transfer *transfer);

// A last step: if the reply is too large for one frame, it is kept for `download`.
task_step_fn transfer_large_reply;
// The same for a reply that goes on with `size` bytes in a spill file, which it takes.
enum task_state transfer_spilled_reply(struct task *task, int file, size_t size);
