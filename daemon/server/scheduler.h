// Shares the loop's thread fairly among clients, keeping each one's requests in order.
#pragma once

#include <sys/queue.h>
#include <uv.h>

#include "daemon/engine/engine.h"

// The struct of this type that holds `pointer` as its `member`.
#define OWNER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

struct job {
    STAILQ_ENTRY(job) link;
    struct span frame;
    struct task *task; // made from `frame` when its turn comes, unless it is set
};

// One client's jobs.
struct lane {
    // Takes over a job that is done, and its task. It may submit more, but not free the lane.
    void (*finish)(struct lane *lane, struct job *job);
    // The rest is the scheduler's.
    struct scheduler *scheduler;
    STAILQ_HEAD(, job) jobs;
    TAILQ_ENTRY(lane) link;
    bool scheduled, paused;
    uv_work_t work;
};

TAILQ_HEAD(lane_list, lane);

struct scheduler {
    uv_loop_t *loop;
    struct engine *engine;
    struct lane_list fresh;    // just woken: these go first, so a keystroke waits for one slice
    struct lane_list steady;   // have had a slice, and take turns
    struct lane_list blocked;  // by another task
    struct lane_list offloads; // wait for a thread
    struct lane_list working;  // on a thread
    size_t threads;
    bool stirred; // whether the blocked may be able to go on
    bool stopping;
};

// Milliseconds since 1970.
int64_t clock_now(void);

// Before any other use of libuv's threads.
void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, struct engine *engine);
// Each works for about a millisecond at most, and says whether it had anything to do.
bool scheduler_run_fresh(struct scheduler *scheduler);
bool scheduler_run_steady(struct scheduler *scheduler);
// Whether there is more to run at once.
bool scheduler_busy(const struct scheduler *scheduler);
bool scheduler_drained(const struct scheduler *scheduler);
// Holds the engine, or lets it go on.
void scheduler_hold(struct scheduler *scheduler, bool held);
// From now on, work on other threads is given up where it may be.
void scheduler_stop(struct scheduler *scheduler);

void lane_init(struct lane *lane, struct scheduler *scheduler,
               void (*finish)(struct lane *, struct job *));
void lane_submit(struct lane *lane, struct job *job);
// A paused lane finishes the job that it has begun, and begins no other.
void lane_pause(struct lane *lane, bool paused);
// Takes back a job that has not begun; NULL if there is none.
struct job *lane_withdraw(struct lane *lane);
// Whether it may be freed.
bool lane_idle(const struct lane *lane);
