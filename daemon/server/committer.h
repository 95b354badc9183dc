// Runs the store's writes, syncs and snapshots from the event loop, and holds back each reply until
// its change is as durable as the request asked.
#pragma once

#include "daemon/server/scheduler.h"
#include "daemon/store/steps.h"

struct waiter {
    // `failure` is NULL if it is as durable as was asked.
    void (*release)(struct waiter *waiter, const struct status *failure);
    // The rest is the committer's.
    STAILQ_ENTRY(waiter) link;
    enum durability durability;
    uint64_t ticket;
    struct purge *purge; // NULL unless it is for a `forget`
};

enum snapshot_phase { SNAPSHOT_NONE, SNAPSHOT_PREPARING, SNAPSHOT_HOLDING, SNAPSHOT_INSTALLING };

struct committer {
    struct store *store;
    struct scheduler *scheduler;
    STAILQ_HEAD(waiter_list, waiter) written, synced, purged;
    uv_work_t sync_work, snapshot_work;
    uv_timer_t sync_timer, retry_timer, deadline_timer;
    bool syncing, sync_due, snapshot_due, failed;
    enum snapshot_phase phase;
    uint64_t snapshot_began; // by the loop's clock
};

void committer_init(struct committer *committer, struct store *store, struct scheduler *scheduler);
// Waits until all that was journalled so far is as durable as the finished task asks. The waiter is
// released from `committer_advance`.
void committer_await(struct committer *committer, struct waiter *waiter, struct task *task);
// Writes the write-ahead log, releases the waiters that it can, and starts what the rest wait for.
// Call it before the loop sleeps.
void committer_advance(struct committer *committer);
// Whether nobody waits and nothing is under way.
bool committer_drained(const struct committer *committer);
