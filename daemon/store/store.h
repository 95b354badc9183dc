// A state folder: the engine's write-ahead log and snapshots, under a lock.
#pragma once

#include "daemon/engine/engine.h"

struct store;

// Creates or locks the folder, recovers it into a new engine, and becomes that engine's journal.
// NULL on failure, with nothing in the folder changed.
struct store *store_open(const char *folder, struct engine *engine, struct status *status);
// Blocks until all that was journalled is this durable, and compacts the log when that is due. The
// engine must be at rest.
bool store_commit(struct store *store, enum durability durability, struct status *status);
// To be called after each task, and with NULL at `engine_snapshot_deadline`. It takes the snapshot
// that forgotten or erased text calls for, and refuses a `forget` whose text is still stored.
void store_follow(struct store *store, struct task *task, int64_t now);
// Saves everything and unlocks. The store is freed even if that fails. Accepts NULL.
bool store_close(struct store *store, struct status *status);
