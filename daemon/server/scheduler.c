#include "daemon/server/scheduler.h"

// Tasks get fewer threads than the pool has, so that a sync and a snapshot never wait for one.
// Long work gets only some of those, so that short work, and work that has a model, need not wait.
#define POOL_THREADS "32"
enum { TASK_THREADS = 30, LONG_THREADS = 16, SLICE_NS = 1000000 };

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
    TAILQ_INIT(&scheduler->woken);
    TAILQ_INIT(&scheduler->running);
    TAILQ_INIT(&scheduler->blocked);
    TAILQ_INIT(&scheduler->offloads);
    TAILQ_INIT(&scheduler->working);
}

void job_queue_init(struct job_queue *queue, struct scheduler *scheduler,
                    void (*finish)(struct job_queue *, struct job *))
{
    *queue = (struct job_queue){.finish = finish, .scheduler = scheduler};
    STAILQ_INIT(&queue->jobs);
}

static bool job_queue_runnable(const struct job_queue *queue)
{
    const struct job *job = STAILQ_FIRST(&queue->jobs);
    return job && (job->task || !queue->paused);
}

static void job_queue_wake(struct job_queue *queue)
{
    if (queue->scheduled || !job_queue_runnable(queue))
        return;
    queue->scheduled = true;
    TAILQ_INSERT_TAIL(&queue->scheduler->woken, queue, link);
}

void job_queue_submit(struct job_queue *queue, struct job *job)
{
    STAILQ_INSERT_TAIL(&queue->jobs, job, link);
    job_queue_wake(queue);
}

void job_queue_pause(struct job_queue *queue, bool paused)
{
    queue->paused = paused;
    job_queue_wake(queue);
}

struct job *job_queue_withdraw(struct job_queue *queue)
{
    struct job *found = STAILQ_FIRST(&queue->jobs);
    if (found && found->task)
        found = STAILQ_NEXT(found, link);
    if (found)
        STAILQ_REMOVE(&queue->jobs, found, job, link);
    return found;
}

void job_queue_abandon(struct job_queue *queue)
{
    const struct job *job = STAILQ_FIRST(&queue->jobs);
    queue->scheduler->progressed |= !queue->abandoned;
    queue->abandoned = true;
    if (job && job->task)
        task_abandon(job->task);
}

bool job_queue_idle(const struct job_queue *queue)
{
    return !queue->scheduled && STAILQ_EMPTY(&queue->jobs);
}

static struct job_queue *take_first(struct queue_list *list)
{
    struct job_queue *queue = TAILQ_FIRST(list);
    if (queue)
        TAILQ_REMOVE(list, queue, link);
    return queue;
}

static struct task *job_queue_task(const struct job_queue *queue)
{
    return STAILQ_FIRST(&queue->jobs)->task;
}

static void work(uv_work_t *request)
{
    task_work(request->data);
}

static void start_work(struct scheduler *scheduler);

static void after_work(uv_work_t *request, int status)
{
    (void)status;
    struct job_queue *queue = OWNER(request, struct job_queue, work);
    struct scheduler *scheduler = queue->scheduler;
    TAILQ_REMOVE(&scheduler->working, queue, link);
    TAILQ_INSERT_TAIL(&scheduler->running, queue, link);
    scheduler->threads--;
    scheduler->long_threads -= task_work_is_long(request->data);
    start_work(scheduler);
}

static struct job_queue *next_offload(const struct scheduler *scheduler)
{
    struct job_queue *queue;
    TAILQ_FOREACH (queue, &scheduler->offloads, link)
        if (scheduler->long_threads < LONG_THREADS || !task_work_is_long(job_queue_task(queue)))
            return queue;
    return NULL;
}

static void start_work(struct scheduler *scheduler)
{
    struct job_queue *queue = scheduler->threads < TASK_THREADS ? next_offload(scheduler) : NULL;
    if (!queue)
        return;
    TAILQ_REMOVE(&scheduler->offloads, queue, link);
    scheduler->threads++;
    scheduler->long_threads += task_work_is_long(job_queue_task(queue));
    TAILQ_INSERT_TAIL(&scheduler->working, queue, link);
    if (scheduler->stopping)
        task_cancel(job_queue_task(queue));
    queue->work.data = job_queue_task(queue);
    uv_queue_work(scheduler->loop, &queue->work, work, after_work);
}

// Steps the queue's first job. Returns TASK_DONE if the next may follow at once.
static enum task_state job_queue_step(struct job_queue *queue)
{
    struct scheduler *scheduler = queue->scheduler;
    struct job *job = STAILQ_FIRST(&queue->jobs);
    bool resumed = job->task;
    if (!resumed)
        job->task = task_new(scheduler->engine, job->frame, clock_now());
    if (queue->abandoned)
        task_abandon(job->task);
    enum task_state state = task_step(job->task);
    if (state == TASK_BLOCKED)
        return state;
    scheduler->progressed = true;
    if (state != TASK_DONE)
        return state;
    STAILQ_REMOVE_HEAD(&queue->jobs, link);
    queue->finish(queue, job);
    // After a task of several steps, the tasks that it blocked run before this client's next one.
    return resumed ? TASK_AGAIN : TASK_DONE;
}

// Returns whether there is time left.
static bool job_queue_run(struct job_queue *queue, uint64_t deadline)
{
    struct scheduler *scheduler = queue->scheduler;
    enum task_state state = TASK_DONE;
    bool in_time = true;
    while (state == TASK_DONE && in_time && job_queue_runnable(queue)) {
        state = job_queue_step(queue);
        in_time = uv_hrtime() < deadline;
    }
    if (state == TASK_BLOCKED) {
        TAILQ_INSERT_TAIL(&scheduler->blocked, queue, link);
    } else if (state == TASK_OFFLOAD) {
        TAILQ_INSERT_TAIL(&scheduler->offloads, queue, link);
        start_work(scheduler);
    } else if (job_queue_runnable(queue)) {
        TAILQ_INSERT_TAIL(&scheduler->running, queue, link);
    } else {
        queue->scheduled = false;
    }
    return in_time;
}

static bool may_unblock(const struct scheduler *scheduler)
{
    return scheduler->progressed && !TAILQ_EMPTY(&scheduler->blocked);
}

bool scheduler_run_woken(struct scheduler *scheduler)
{
    if (may_unblock(scheduler))
        TAILQ_CONCAT(&scheduler->woken, &scheduler->blocked, link);
    scheduler->progressed = false;
    if (TAILQ_EMPTY(&scheduler->woken))
        return false;
    uint64_t deadline = uv_hrtime() + SLICE_NS;
    struct job_queue *queue;
    while ((queue = take_first(&scheduler->woken)) && job_queue_run(queue, deadline))
        ;
    return true;
}

bool scheduler_run_next_slice(struct scheduler *scheduler)
{
    struct job_queue *queue = take_first(&scheduler->running);
    if (queue)
        job_queue_run(queue, uv_hrtime() + SLICE_NS);
    return queue;
}

bool scheduler_busy(const struct scheduler *scheduler)
{
    return !TAILQ_EMPTY(&scheduler->woken) || !TAILQ_EMPTY(&scheduler->running) ||
           may_unblock(scheduler);
}

bool scheduler_drained(const struct scheduler *scheduler)
{
    return !scheduler_busy(scheduler) && TAILQ_EMPTY(&scheduler->blocked) && !scheduler->threads;
}

void scheduler_hold(struct scheduler *scheduler, bool held)
{
    engine_hold(scheduler->engine, held);
    scheduler->progressed = true;
}

void scheduler_stop(struct scheduler *scheduler)
{
    scheduler->stopping = true;
    struct job_queue *queue;
    TAILQ_FOREACH (queue, &scheduler->working, link)
        task_cancel(job_queue_task(queue));
}
