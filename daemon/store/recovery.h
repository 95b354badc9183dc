// Reading a state folder back into an engine.
#pragma once

#include "daemon/engine/engine.h"
#include "daemon/store/wal.h"

struct baseline {
    uint64_t position; // of the newest snapshot
    uint64_t bytes;    // its size
    double cpu;        // `cpu_seconds` when it was taken or loaded
};

// The processor time that this thread has used.
double cpu_seconds(void);

// Loads the newest snapshot and replays the logs. Only if all is sound does it change anything: it
// cuts off what is torn, syncs the rest, deletes leftovers, and opens `wal` for appending.
bool folder_recover(const struct folder *folder, struct engine *engine, struct wal *wal,
                    struct baseline *baseline, struct status *status);
