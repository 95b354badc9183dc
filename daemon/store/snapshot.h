// Writing a snapshot: one record for each part of the engine, positioned from 0.
#pragma once

#include <sys/types.h>

#include "daemon/engine/engine.h"
#include "daemon/store/purge.h"

struct snapshot {
    const struct engine *engine;
    uint64_t position;
    purge_list purges; // each gets an outcome if its secret is written
};

// `position` is the log's. Returns 0 or an errno.
int snapshot_write(int file, const struct snapshot *snapshot);
// The same in a child process, which sees the engine as it is now. Returns -1 and sets errno on
// failure.
pid_t snapshot_fork(int file, const struct snapshot *snapshot);
// Returns 0 or an errno.
int snapshot_wait(pid_t child);
