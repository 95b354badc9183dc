#include "daemon/server/chores.h"

// A chore that is due but cannot be done, as on a failed disk, must not make the loop spin.
enum { PAUSE_MS = 100 };

static void on_timer(uv_timer_t *timer);

static void wait_until(struct chores *chores, int64_t time)
{
    int64_t delay = time - clock_now();
    chores->armed = time;
    uv_update_time(chores->timer.loop);
    uv_timer_start(&chores->timer, on_timer, (uint64_t)MAX(delay, 0) + 1, 0);
}

static void rest(struct chores *chores)
{
    wait_until(chores, clock_now() + PAUSE_MS);
    chores->armed = INT64_MIN;
}

static void start_next(struct chores *chores)
{
    const struct scheduler *scheduler = chores->lane.scheduler;
    int64_t now = clock_now();
    chores->armed = INT64_MAX;
    if (scheduler->stopping || engine_deadline(scheduler->engine) > now)
        return;
    chores->job.task = engine_chore(scheduler->engine, now);
    if (chores->job.task)
        lane_submit(&chores->lane, &chores->job);
    else
        rest(chores);
}

static void on_timer(uv_timer_t *timer)
{
    start_next(OWNER(timer, struct chores, timer));
}

static void finish(struct lane *lane, struct job *job)
{
    struct chores *chores = OWNER(lane, struct chores, lane);
    bool refused = task_status(job->task)->code;
    task_free(job->task);
    job->task = NULL;
    if (refused)
        rest(chores);
    else
        start_next(chores);
}

void chores_init(struct chores *chores, struct scheduler *scheduler)
{
    *chores = (struct chores){.armed = INT64_MAX};
    lane_init(&chores->lane, scheduler, finish);
    uv_timer_init(scheduler->loop, &chores->timer);
}

// A deadline that moves later leaves the timer alone: waking once for nothing is cheaper.
void chores_arm(struct chores *chores)
{
    int64_t deadline = engine_deadline(chores->lane.scheduler->engine);
    if (deadline < chores->armed && !chores->job.task)
        wait_until(chores, deadline);
}
