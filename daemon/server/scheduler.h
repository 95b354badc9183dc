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
struct job_queue {
    // Takes over a job that is done, and its task. It may submit more, but not free the queue.
    void (*finish)(struct job_queue *queue, struct job *job);
    // The rest is the scheduler's.
    struct scheduler *scheduler;
    STAILQ_HEAD(, job) jobs;
    TAILQ_ENTRY(job_queue) link;
    bool scheduled, paused, abandoned;
    uv_work_t work;
};

TAILQ_HEAD(queue_list, job_queue);

struct scheduler {
    uv_loop_t *loop;
    struct engine *engine;
    struct queue_list woken;    // these go first, so a keystroke waits for one slice
    struct queue_list running;  // have had a slice, and take turns
    struct queue_list blocked;  // by another task
    struct queue_list offloads; // wait for a thread
    struct queue_list working;  // on a thread
    size_t threads, long_threads;
    bool progressed; // a task has run, so `blocked` is worth trying again
    bool stopping;
};

// Milliseconds since 1970.
int64_t clock_now(void);

// Before any other use of libuv's threads.
void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, struct engine *engine);
// Each works for about a millisecond at most, and says whether it had anything to do.
bool scheduler_run_woken(struct scheduler *scheduler);
bool scheduler_run_next_slice(struct scheduler *scheduler);
// Whether there is more to run at once.
bool scheduler_busy(const struct scheduler *scheduler);
bool scheduler_drained(const struct scheduler *scheduler);
// Calls `engine_hold`, and retries the blocked tasks.
void scheduler_hold(struct scheduler *scheduler, bool held);
// From now on, work on other threads is given up where it may be.
void scheduler_stop(struct scheduler *scheduler);

void job_queue_init(struct job_queue *queue, struct scheduler *scheduler,
                    void (*finish)(struct job_queue *, struct job *));
void job_queue_submit(struct job_queue *queue, struct job *job);
// A paused queue finishes the job that it has begun, and begins no other.
void job_queue_pause(struct job_queue *queue, bool paused);
// Takes back a job that has not begun; NULL if there is none.
struct job *job_queue_withdraw(struct job_queue *queue);
// Its client has gone: changes are still applied, but queries and fits are given up.
void job_queue_abandon(struct job_queue *queue);
// Whether it may be freed.
bool job_queue_idle(const struct job_queue *queue);
