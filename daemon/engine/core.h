// The inside of the engine, as its handlers see it.
#pragma once

#include <stdatomic.h>

#include "daemon/engine/engine.h"
#include "daemon/engine/state/model.h"

struct engine {
    struct registry models, transfers;
    timer_heap timers;
    struct counters counters; // `memory_bytes` has all models, transfers and reservations
    int64_t started;
    uint64_t serials; // numbers the models, the transfers and the tasks that take several slices

    struct journal journal;         // zeroed during replay, and if nothing is stored
    ARRAY(struct task *) replaying; // tasks whose later slices are still to come
    bool held;
    unsigned unrest; // feeders and owners, over all models

    void (*publish)(void *context, struct span model, struct span alert);
    void *publish_context;
};

// A handler is a chain of steps. Each returns what `task_step` should: on its own to be called
// again or to finish, and through `task_then` or `task_compute` to go on with another.
typedef enum task_state task_step_fn(struct task *task);

struct task {
    struct engine *engine;
    int64_t now;
    struct span frame;
    char *own_frame;
    bool internal, replayed;
    msgpack_zone *zone;
    msgpack_object root;
    struct request request;

    task_step_fn *step, *step_after_owning;
    void (*work)(struct task *task);
    void *job; // the handler's own
    void (*job_end)(struct task *task);
    atomic_bool cancelled;

    // Looked up again before each step, since it may be dropped in between. A step that works on
    // copies sets `detached` instead.
    struct model *model;
    uint64_t model_serial;
    bool detached;
    struct model *owned;
    size_t reserved;
    uint64_t ticket, slices;

    struct status status;
    int64_t expected; // the `seq` to report with STATUS_OUT_OF_ORDER
    enum durability durability;
    struct packer packer;
    struct map reply;
    struct map reply_head; // the reply when it held only the `id`
    size_t reply_head_bytes;
};

#define X(name) task_step_fn op_##name;
OPS(X)
#undef X

#define REFUSE(task, code, ...) (status_set(&(task)->status, STATUS_##code, __VA_ARGS__), TASK_DONE)
// The packer for one entry of the reply.
#define REPLY(task, key) map_key(&(task)->reply, key)

// ---- task.c

// Work of about this many multiplications is a slice, and more than that leaves the loop.
#define SLICE_WORK 4e6
// What it costs to rank and pack one result, and to copy the bigram chain, for each n-gram.
enum { WORK_PER_RESULT = 256, WORK_PER_NGRAM = 32 };

// A zeroed job of this size. `end` releases what it holds, however the task ends.
void *task_job(struct task *task, size_t size, void (*end)(struct task *task));
// Goes on with `next` at once, unless the task has failed or `next` is NULL.
enum task_state task_then(struct task *task, task_step_fn *next);
// Runs `work` first: off the loop if `cost` is over SLICE_WORK. There it may touch only the task,
// and a model that the task owns.
enum task_state task_compute(struct task *task, double cost, void (*work)(struct task *task),
                             task_step_fn *next);
// The same for `work` that reads the model: to leave the loop, it has the model alone meanwhile.
enum task_state task_consult(struct task *task, double cost, void (*work)(struct task *task),
                             task_step_fn *next);
// Goes on with another request, whose frame it takes, under the same `id`.
enum task_state task_become(struct task *task, char *frame, size_t size);
// Starts the reply again after its `id`.
void task_restart_reply(struct task *task, bool ok);

// ---- grants.c

// Refuses work past MAX_WORK.
bool task_check_work(struct task *task, double cost);
// Asks to have the model alone, until the task ends. False means TASK_BLOCKED.
bool task_own(struct task *task);
void task_disown(struct task *task);
// Sets memory aside until the task ends, or refuses.
bool task_reserve(struct task *task, size_t bytes);
// The same for memory that is gone with the reply. A little is always granted, so that a full
// daemon still answers.
bool task_borrow(struct task *task, size_t bytes);

// The estimator that the request names, or the model's default. False if the model lacks it.
bool task_using(struct task *task, enum using *using);
// Whether the request's `seq` is the next one. If not, `verdict` is what the step returns.
bool task_admit(struct task *task, enum task_state *verdict);
// Whether one more model, this one, can be added and stored.
bool task_admit_model(struct task *task, const struct model *model);

// ---- engine.c

size_t engine_room(const struct engine *engine);
void engine_add(struct engine *engine, struct span name, struct model *model);
void engine_remove(struct engine *engine, struct model *model);
// Brings the model's figures, and so the engine's memory, up to date.
void engine_account(struct engine *engine, struct model *model);

// ---- journal.c

// Whether a change can be stored now; if not, the task has failed.
bool journal_ready(struct task *task);
// For a reply that vouches for an earlier change: it waits until that is on disk, or fails.
void journal_await(struct task *task);
// Records a request, to be replayed. If the task has a `ticket`, each of its slices but the first
// is recorded as it is applied, so that replay interleaves requests as they were.
void journal_request(struct task *task, struct span frame);
void journal_slice(struct task *task);
// Starts the frame of a request that the engine writes itself.
struct map frame_begin(struct packer *packer, enum op op, struct span model);
