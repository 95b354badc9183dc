#include "daemon/server/engine_timer.h"

// A timed task that is due but cannot run, as on a failed disk, must not make the loop spin.
enum { PAUSE_MS = 100 };

static void on_timer(uv_timer_t *timer);

static void wait_until(struct engine_timer *engine_timer, int64_t time)
{
    int64_t delay = time - clock_now();
    engine_timer->armed = time;
    uv_update_time(engine_timer->handle.loop);
    uv_timer_start(&engine_timer->handle, on_timer, (uint64_t)MAX(delay, 0) + 1, 0);
}

static void retry_later(struct engine_timer *engine_timer)
{
    wait_until(engine_timer, clock_now() + PAUSE_MS);
    engine_timer->armed = INT64_MIN;
}

static void start_next(struct engine_timer *engine_timer)
{
    const struct scheduler *scheduler = engine_timer->queue.scheduler;
    int64_t now = clock_now();
    engine_timer->armed = INT64_MAX;
    if (scheduler->stopping || engine_deadline(scheduler->engine) > now)
        return;
    engine_timer->job.task = engine_due_task(scheduler->engine, now);
    if (engine_timer->job.task)
        job_queue_submit(&engine_timer->queue, &engine_timer->job);
    else
        wait_until(engine_timer, now);
}

static void on_timer(uv_timer_t *timer)
{
    start_next(OWNER(timer, struct engine_timer, handle));
}

static void finish(struct job_queue *queue, struct job *job)
{
    struct engine_timer *engine_timer = OWNER(queue, struct engine_timer, queue);
    bool refused = task_status(job->task)->code;
    task_free(job->task);
    job->task = NULL;
    if (refused)
        retry_later(engine_timer);
    else
        start_next(engine_timer);
}

void engine_timer_init(struct engine_timer *engine_timer, struct scheduler *scheduler)
{
    *engine_timer = (struct engine_timer){.armed = INT64_MAX};
    job_queue_init(&engine_timer->queue, scheduler, finish);
    uv_timer_init(scheduler->loop, &engine_timer->handle);
}

// A deadline that moves later leaves the timer alone: one needless wake-up costs less than
// restarting it.
void engine_timer_arm(struct engine_timer *engine_timer)
{
    int64_t deadline = engine_deadline(engine_timer->queue.scheduler->engine);
    if (deadline < engine_timer->armed && !engine_timer->job.task)
        wait_until(engine_timer, deadline);
}
