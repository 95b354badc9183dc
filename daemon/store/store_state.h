// The inside of a store.
#pragma once

#include "daemon/store/recovery.h"
#include "daemon/store/steps.h"

// What a slow step may touch is apart from the rest.
struct sync_job {
    int retired, file;
    uint64_t generation;
    struct file_header header;
    struct status status;
};

struct snapshot_job {
    int spare; // the next log, or -1
    int draft;
    pid_t child;
    int error; // an errno from writing
    uint64_t generation;
    struct baseline baseline;
    purge_list purges;
    struct status status;
};

struct store {
    struct folder folder;
    struct engine *engine;
    struct status failure;
    struct wal wal;
    int retired;                      // the log before, until the next sync; or -1
    uint64_t opened, flushed, synced; // positions, each at the end of a record
    uint64_t taken, installed;        // snapshots, counted since the start, failed ones too
    struct baseline baseline;
    purge_list purges; // for the next snapshot
    struct sync_job sync;
    struct snapshot_job snapshot;
};

struct journal store_journal(struct store *store);
// From now until a snapshot is installed, changes are refused and records are dropped.
void store_fail(struct store *store, const struct status *status);
// The processor time that a restart would spend on the log, at most.
double store_replay_seconds(const struct store *store);
