// The inside of an engine.
#pragma once

#include "daemon/engine/engine.h"
#include "daemon/model/model.h"

struct model_figures {
#define X(name, kind, help) uint64_t name;
    MODEL_COUNTERS(X)
#undef X
};

// A model, with what the engine keeps about it. It is the model's `holder`.
struct entry {
    struct timer timer; // for the first of the model's own
    struct model *model;
    uint32_t number;           // of its name
    uint64_t serial;           // tells it from an earlier model of the same name
    uint64_t forgets;          // tells whether a copy of its symbols may hold a forgotten one
    uint64_t awaited_snapshot; // it takes no change until so many have ended
    struct registry producers;
    size_t producer_bytes;

    // Its size when the present period of its growth began: see budget.c.
    size_t base_bytes;
    int64_t base_time;

    // docs/architecture.md describes these three.
    unsigned active_observes; // tasks that are between two slices of their input
    bool drain_wanted;        // a task waits for those to finish
    struct task *exclusive;   // the task that has its lock

    struct model_figures figures; // as of its last change, and so safe to read while it is locked
};

struct engine {
    struct registry entries, unloaded, transfers;
    timer_heap timers;
    struct counters counters; // `memory_bytes` has all models, transfers and reservations
    int64_t started;
    uint64_t serials; // numbers the models, the transfers and the tasks that take several slices

    struct spill spill; // zeroed if there is none
    uint64_t spilled_bytes;

    struct journal journal;         // zeroed during recovery, and if nothing is stored
    ARRAY(struct task *) replaying; // tasks whose later slices are still to come
    ARRAY(struct staged *) staged;  // requests whose later pieces are
    bool held;
    uint64_t snapshots_begun, snapshots_ended;
    int64_t snapshot_deadline;
    LIST_HEAD(, task) lock_holders, active_observes;
    struct task *spare_task; // freed, but kept: a task is larger than what malloc caches
    size_t outside_bytes;
    size_t free_scratch_bytes; // in use beside the limit

    void (*publish)(void *context, struct span model, struct span alert);
    void *publish_context;
};
