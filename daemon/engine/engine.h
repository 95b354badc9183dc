// The engine turns requests into replies. It knows no socket, file, clock or event loop, and all
// but `task_work` runs on one thread. Times are milliseconds since 1970.
#pragma once

#include "common/base/archive.h"
#include "common/base/counters.h"
#include "common/base/secret.h"
#include "common/base/status.h"
#include "common/base/storage_format.h"

struct engine;
struct packer;

struct engine *engine_new(size_t max_memory, int64_t now);
// Its tasks must be freed first.
void engine_free(struct engine *engine);
void engine_set_max_memory(struct engine *engine, size_t max_memory);
// What `stats` reports. The server and the store keep their own entries up to date.
struct counters *engine_counters(struct engine *engine);
// Memory that is neither in use nor set aside.
size_t engine_room(const struct engine *engine);
// Counts this much of the caller's own memory toward the limit, in place of what it gave before.
void engine_set_outside_bytes(struct engine *engine, size_t bytes);
// `alert` is one msgpack map. Nothing is published during replay.
void engine_on_alert(struct engine *engine,
                     void (*publish)(void *context, struct span model, struct span alert),
                     void *context);

// Temporary files without a name, in which a large export waits to be fetched, so that it takes no
// memory. `open` returns a descriptor or -1. They may be called on any thread.
struct spill {
    int (*open)(void *context);
    bool (*write)(int file, struct span bytes, uint64_t offset);
    bool (*read)(int file, char *bytes, size_t size, uint64_t offset);
    void (*close)(int file);
    void *context;
};

void engine_set_spill(struct engine *engine, struct spill spill);

// ---- Requests

struct task;

enum task_state {
    TASK_DONE,    // the reply is ready
    TASK_AGAIN,   // it ran for about a millisecond: step it again when others have had a turn
    TASK_BLOCKED, // step it again after another task's step or end, or `engine_hold`
    TASK_OFFLOAD, // call `task_work` on any thread, then step it again
};

// What must be true of all that was journalled so far before the reply may go out.
enum durability {
    DURABILITY_NONE,
    DURABILITY_WRITTEN, // handed to the kernel
    DURABILITY_SYNCED,  // on disk
    DURABILITY_PURGED,  // a snapshot begun after the task is on disk, and all older files are gone
};

// `frame` must stay valid until the task is done. A client's next task starts only after that.
struct task *task_new(struct engine *engine, struct span frame, int64_t now);
enum task_state task_step(struct task *task);
void task_work(struct task *task);
// For shutting down: a fit is given up, and its client is told to ask again.
void task_cancel(struct task *task);
// For a client that has gone: a query or a fit is given up, and a change goes on.
void task_abandon(struct task *task);
// Whether `task_work` may take seconds. No other task waits for such work.
bool task_work_is_long(const struct task *task);
// Steps and works until it is done. No other task may be unfinished.
void task_run(struct task *task);

// These are for a task that is done.
enum durability task_durability(const struct task *task);
// Why it was refused; STATUS_OK if it was not.
const struct status *task_status(const struct task *task);
// Valid until the task is freed.
struct span task_reply(const struct task *task);
// The same, for a caller that may move the bytes out rather than copy them.
struct packer *task_reply_packer(struct task *task);
// What a `forget` has erased, and no file may hold any longer; otherwise NULL. The caller frees it.
struct secret *task_take_secret(struct task *task);
// Ends its wait for the disk. Unless the outcome is STATUS_OK, its reply becomes that refusal.
void task_settle(struct task *task, const struct status *outcome);

// Accepts NULL. A task that has been stepped must be done, unless the engine is freed next.
void task_free(struct task *task);

// ---- Timers: idle streams, producers and transfers, and log events that wait for more lines

// When `engine_due_task` next has work; INT64_MAX if never. Any step may change it. Constant time.
int64_t engine_deadline(const struct engine *engine);
// A task that is due, or NULL, which may also mean that it is to be called again. Run it like any
// other, one at a time; its reply has no reader, except for the `alerts` of a log event.
struct task *engine_due_task(struct engine *engine, int64_t now);

// ---- Storage: a snapshot and the records journalled after it give the same engine again

struct journal {
    // Whether changes can be stored now. If not, they are refused with this status.
    bool (*ready)(void *context, struct status *status);
    // Copies one record, the two parts joined. After a failure it may still be called, and may
    // drop the record, as long as it is not `ready` until a later snapshot is on disk.
    void (*append)(void *context, struct span head, struct span body);
    void *context;
};

// The engine is at rest when no work off the loop may change a model. While it is held, such work
// begins only if it is much shorter than some that is under way, so it soon comes to rest.
void engine_hold(struct engine *engine, bool held);
bool engine_at_rest(const struct engine *engine);
// When a snapshot must begin, because the files hold text that was erased or forgotten; INT64_MAX
// if they hold none.
int64_t engine_snapshot_deadline(const struct engine *engine);
// To be called around each attempt at a snapshot. After a `forget`, changes to its model are
// TASK_BLOCKED until the next attempt has ended. If that failed, the journal must not be `ready`.
void engine_snapshot_begin(struct engine *engine);
void engine_snapshot_end(struct engine *engine);
// Writes the next record of a snapshot, a model or the rest of a request that is half applied, or
// is false if none is left. `at` starts at 0.
// The engine must be at rest. It only reads, and takes no lock, so a forked child may call it.
bool engine_save_record(const struct engine *engine, size_t *at, struct writer *writer);

// ---- Recovery

// A record says which storage format it has, so a file's damaged header cannot mislead its reader.
struct stored {
    enum stored_kind {
        STORED_MODEL,
        STORED_CHANGE
    } kind; // a record of a snapshot, or of the journal
    struct span bytes;
};

struct salvaged {
    uint64_t models, requests;
    uint64_t lost_requests; // whole, but refused, as when their model was lost
};

// Applies a record, before the journal is set. A model that cannot be loaded, or whose change is
// refused, is set aside: it answers no request, and snapshots keep all its records as they are, for
// the next start to try again. False only if the record names no model.
bool engine_restore(struct engine *engine, struct stored record);
// The same, but it drops what it cannot apply, and counts. False if the record is unreadable.
bool engine_salvage(struct engine *engine, struct stored record, struct salvaged *salvaged);
// Ends recovery. Requests that a crash left half applied are finished, which appends records.
void engine_set_journal(struct engine *engine, struct journal journal);
// Why the next model that is set aside could not be loaded; false if none is left. `at` starts at
// 0.
bool engine_next_unloaded(const struct engine *engine, size_t *at, struct status *status);
