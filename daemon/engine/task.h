// A request on its way through the engine.
#pragma once

#include <stdatomic.h>

#include "daemon/engine/engine_state.h"
#include "proto/codec/pack.h"
#include "proto/codec/request.h"

// A handler is a chain of steps. Each returns what `task_step` should: on its own to be called
// again or to finish, and through `task_then` or `task_compute` to go on with another.
typedef enum task_state task_step_fn(struct task *task);

struct task {
    struct engine *engine;
    int64_t now;

    // The request.
    struct span frame;
    char *own_frame;
    size_t values; // in the frame
    msgpack_zone *zone;
    msgpack_object root;
    struct request request;
    struct reader resolved; // what its record holds beside it, if it is replayed
    bool internal, replayed;
    bool format1; // that record is in storage format 1

    // Its steps.
    atomic_bool cancelled, abandoned;
    task_step_fn *first_step, *step, *step_after_unlock;
    void (*work)(struct task *task);
    double offloaded; // the cost of `work`
    void *job;        // the handler's own
    void (*job_end)(struct task *task);

    // Its model is looked up again before each step, since it may be dropped in between. A step
    // that works on copies sets `detached` instead.
    struct entry *entry;
    struct model *model;
    uint64_t model_serial;
    bool detached;

    // What it holds: see locks.h and budget.h.
    bool holds_off_snapshots;
    struct entry *locked;
    double locked_work;
    LIST_ENTRY(task) lock_link, observe_link;
    size_t reserved, free_scratch;

    // Its records. One that has several has a ticket.
    uint64_t ticket, slices;
    size_t staged; // bytes of its frame that are in the journal already
    // Of an active observe: writes the `resolved` with which replay goes on from where it now is.
    void (*save_position)(const struct task *task, struct writer *writer);

    // Its outcome.
    struct status status;
    enum durability durability;
    int64_t expected;      // the `seq` to report with STATUS_OUT_OF_ORDER
    struct secret *secret; // what a `forget` has erased, until the store takes it
    struct packer packer;
    struct map reply;
    struct map reply_head; // the reply when it held only the `id`
    size_t reply_head_bytes;
};

#define REFUSE(task, code, ...) (status_set(&(task)->status, STATUS_##code, __VA_ARGS__), TASK_DONE)
// The packer for one entry of the reply.
#define REPLY(task, key) map_key(&(task)->reply, key)
