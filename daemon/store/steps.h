// The store's work in steps, for a caller that must not block. The steps marked "slow" may run on
// any thread, beside the others. One sync and one snapshot may be under way at a time.
#pragma once

#include "daemon/store/purge.h"
#include "daemon/store/store.h"

// Why changes are refused; NULL while the disk is well. Only a snapshot makes it well again.
const struct status *store_failure(const struct store *store);
// Hands all that was journalled to the kernel.
void store_flush(struct store *store);

// Names all that was journalled so far. Later tickets of one durability are never reached sooner.
uint64_t store_ticket(const struct store *store, enum durability durability);
bool store_reached(const struct store *store, enum durability durability, uint64_t ticket);

bool store_sync_wanted(const struct store *store);
void store_sync_begin(struct store *store);
void store_sync_work(struct store *store); // slow
void store_sync_end(struct store *store);

// Whether the log has grown so long, or so slow to replay, that a snapshot would pay.
bool store_snapshot_due(const struct store *store);
// Has the next snapshot check what a finished task has forgotten; NULL if that is nothing. When the
// snapshot has ended, the caller reads the outcome and frees it.
struct purge *store_add_purge(struct store *store, struct task *task);
void store_snapshot_prepare(struct store *store); // slow
// False if it must be tried again, after a sync or once the engine is at rest. With `forked` the
// writing goes on in a child process, and the engine is free at once.
bool store_snapshot_take(struct store *store, bool forked);
void store_snapshot_install(struct store *store); // slow
void store_snapshot_end(struct store *store);
