#include "daemon/server/scheduler.h"

// Tasks get fewer threads than the pool has, so that a sync and a snapshot never wait for one.
#define POOL_THREADS "8"
enum { TASK_THREADS = 6, SLICE_NS = 1000000 };

int64_t clock_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, struct engine *engine)
{
    setenv("UV_THREADPOOL_SIZE", POOL_THREADS, true);
    *scheduler = (struct scheduler){.loop = loop, .engine = engine};
    TAILQ_INIT(&scheduler->fresh);
    TAILQ_INIT(&scheduler->steady);
    TAILQ_INIT(&scheduler->blocked);
    TAILQ_INIT(&scheduler->offloads);
    TAILQ_INIT(&scheduler->working);
}

void lane_init(struct lane *lane, struct scheduler *scheduler,
               void (*finish)(struct lane *, struct job *))
{
    *lane = (struct lane){.finish = finish, .scheduler = scheduler};
    STAILQ_INIT(&lane->jobs);
}

static bool lane_runnable(const struct lane *lane)
{
    const struct job *job = STAILQ_FIRST(&lane->jobs);
    return job && (job->task || !lane->paused);
}

static void lane_wake(struct lane *lane)
{
    if (lane->scheduled || !lane_runnable(lane))
        return;
    lane->scheduled = true;
    TAILQ_INSERT_TAIL(&lane->scheduler->fresh, lane, link);
}

void lane_submit(struct lane *lane, struct job *job)
{
    STAILQ_INSERT_TAIL(&lane->jobs, job, link);
    lane_wake(lane);
}

void lane_pause(struct lane *lane, bool paused)
{
    lane->paused = paused;
    lane_wake(lane);
}

struct job *lane_withdraw(struct lane *lane)
{
    struct job *found = STAILQ_FIRST(&lane->jobs);
    if (found && found->task)
        found = STAILQ_NEXT(found, link);
    if (found)
        STAILQ_REMOVE(&lane->jobs, found, job, link);
    return found;
}

bool lane_idle(const struct lane *lane)
{
    return !lane->scheduled && STAILQ_EMPTY(&lane->jobs);
}

static struct lane *take_first(struct lane_list *list)
{
    struct lane *lane = TAILQ_FIRST(list);
    if (lane)
        TAILQ_REMOVE(list, lane, link);
    return lane;
}

static struct task *lane_task(const struct lane *lane)
{
    return STAILQ_FIRST(&lane->jobs)->task;
}

static void work(uv_work_t *request)
{
    task_work(request->data);
}

static void start_work(struct scheduler *scheduler);

static void after_work(uv_work_t *request, int status)
{
    (void)status;
    struct lane *lane = OWNER(request, struct lane, work);
    struct scheduler *scheduler = lane->scheduler;
    TAILQ_REMOVE(&scheduler->working, lane, link);
    TAILQ_INSERT_TAIL(&scheduler->steady, lane, link);
    scheduler->threads--;
    start_work(scheduler);
}

static void start_work(struct scheduler *scheduler)
{
    struct lane *lane = scheduler->threads < TASK_THREADS ? take_first(&scheduler->offloads) : NULL;
    if (!lane)
        return;
    scheduler->threads++;
    TAILQ_INSERT_TAIL(&scheduler->working, lane, link);
    if (scheduler->stopping)
        task_cancel(lane_task(lane));
    lane->work.data = lane_task(lane);
    uv_queue_work(scheduler->loop, &lane->work, work, after_work);
}

// Steps the lane's first job. Returns TASK_DONE if the next may follow at once.
static enum task_state lane_step(struct lane *lane)
{
    struct scheduler *scheduler = lane->scheduler;
    struct job *job = STAILQ_FIRST(&lane->jobs);
    bool resumed = job->task;
    if (!resumed)
        job->task = task_new(scheduler->engine, job->frame, clock_now());
    enum task_state state = task_step(job->task);
    if (state == TASK_BLOCKED)
        return state;
    scheduler->stirred = true;
    if (state != TASK_DONE)
        return state;
    STAILQ_REMOVE_HEAD(&lane->jobs, link);
    lane->finish(lane, job);
    // Those that a long task kept waiting must get in before this client's next.
    return resumed ? TASK_AGAIN : TASK_DONE;
}

// Returns whether there is time left.
static bool lane_run(struct lane *lane, uint64_t deadline)
{
    struct scheduler *scheduler = lane->scheduler;
    enum task_state state = TASK_DONE;
    bool in_time = true;
    while (state == TASK_DONE && in_time && lane_runnable(lane)) {
        state = lane_step(lane);
        in_time = uv_hrtime() < deadline;
    }
    if (state == TASK_BLOCKED) {
        TAILQ_INSERT_TAIL(&scheduler->blocked, lane, link);
    } else if (state == TASK_OFFLOAD) {
        TAILQ_INSERT_TAIL(&scheduler->offloads, lane, link);
        start_work(scheduler);
    } else if (lane_runnable(lane)) {
        TAILQ_INSERT_TAIL(&scheduler->steady, lane, link);
    } else {
        lane->scheduled = false;
    }
    return in_time;
}

static bool may_unblock(const struct scheduler *scheduler)
{
    return scheduler->stirred && !TAILQ_EMPTY(&scheduler->blocked);
}

bool scheduler_run_fresh(struct scheduler *scheduler)
{
    if (may_unblock(scheduler))
        TAILQ_CONCAT(&scheduler->fresh, &scheduler->blocked, link);
    scheduler->stirred = false;
    if (TAILQ_EMPTY(&scheduler->fresh))
        return false;
    uint64_t deadline = uv_hrtime() + SLICE_NS;
    struct lane *lane;
    while ((lane = take_first(&scheduler->fresh)) && lane_run(lane, deadline))
        ;
    return true;
}

bool scheduler_run_steady(struct scheduler *scheduler)
{
    struct lane *lane = take_first(&scheduler->steady);
    if (lane)
        lane_run(lane, uv_hrtime() + SLICE_NS);
    return lane;
}

bool scheduler_busy(const struct scheduler *scheduler)
{
    return !TAILQ_EMPTY(&scheduler->fresh) || !TAILQ_EMPTY(&scheduler->steady) ||
           may_unblock(scheduler);
}

bool scheduler_drained(const struct scheduler *scheduler)
{
    return !scheduler_busy(scheduler) && TAILQ_EMPTY(&scheduler->blocked) && !scheduler->threads;
}

void scheduler_hold(struct scheduler *scheduler, bool held)
{
    engine_hold(scheduler->engine, held);
    scheduler->stirred = true;
}

void scheduler_stop(struct scheduler *scheduler)
{
    scheduler->stopping = true;
    struct lane *lane;
    TAILQ_FOREACH (lane, &scheduler->working, link)
        task_cancel(lane_task(lane));
}
