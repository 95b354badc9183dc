#include "client/embedded/engine_link.h"

#include <poll.h>
#include <unistd.h>

#include "client/embedded/worker.h"
#include "client/lib/clock.h"
#include "daemon/store/store.h"

struct engine_link {
    struct transport transport;
    struct engine *engine;
    struct store *store;
    bool until_exit;
    struct worker worker;       // has the only task that is not done, if there is one
    ARRAY(struct task *) tasks; // done, in order
    bool first_returned;        // the first task's reply is with the caller
    size_t committed;           // how many of them are as durable as they must be
    enum durability due;        // what the other tasks need
    void (*on_timer)(void *context, struct span reply);
    void *context;
};

// The kernel reclaims a large engine far faster than freeing it would.
static struct engine *volatile unfreed_engine;

static int64_t now_ms(void)
{
    return clock_read_ms(CLOCK_REALTIME);
}

static void follow(struct engine_link *link, struct task *task, int64_t now)
{
    if (!link->store)
        return;
    store_follow(link->store, task, now);
    link->due = MAX(link->due, task_durability(task));
}

// Until the task is done, or with the worker.
static void advance(struct engine_link *link, struct task *task, int64_t now)
{
    for (enum task_state state; (state = task_step(task)) != TASK_DONE;) {
        if (state != TASK_OFFLOAD)
            continue;
        if (task_work_is_long(task) && worker_start(&link->worker, task))
            return;
        task_work(task);
    }
    follow(link, task, now);
    ARRAY_PUSH(link->tasks, task);
}

static void finish_task(struct engine_link *link)
{
    while (link->worker.task)
        advance(link, worker_join(&link->worker), now_ms());
}

static void run_timers(struct engine_link *link, int64_t now)
{
    for (struct task *task; (task = engine_due_task(link->engine, now)); task_free(task)) {
        task_run(task);
        follow(link, task, now);
        if (link->on_timer)
            link->on_timer(link->context, task_reply(task));
    }
}

static void link_send(struct transport *transport, struct span frame)
{
    struct engine_link *link = (struct engine_link *)transport;
    finish_task(link);
    int64_t now = now_ms();
    if (!link->until_exit && engine_deadline(link->engine) <= now)
        run_timers(link, now);
    advance(link, task_new(link->engine, frame, now), now);
}

static void link_abandon(struct transport *transport, bool in_order)
{
    (void)in_order;
    struct engine_link *link = (struct engine_link *)transport;
    if (link->worker.task)
        task_abandon(link->worker.task);
    finish_task(link);
}

static void drop_tasks(struct engine_link *link)
{
    ARRAY_EACH (task, link->tasks)
        task_free(*task);
    link->tasks.count = link->committed = 0;
    link->first_returned = false;
}

static enum transport_event idle(struct engine_link *link, int fd, int milliseconds)
{
    int64_t deadline = engine_deadline(link->engine);
    if (link->store) {
        store_follow(link->store, NULL, now_ms());
        deadline = MIN(deadline, engine_snapshot_deadline(link->engine));
    }
    int64_t to_timer = MIN(MAX(deadline - now_ms(), 0), INT32_MAX);
    int ready = poll(&(struct pollfd){fd, POLLIN, 0}, 1,
                     (int)(milliseconds < 0 ? to_timer : MIN(milliseconds, to_timer)));
    if (ready != 0)
        return TRANSPORT_WOKEN;
    run_timers(link, now_ms());
    return TRANSPORT_QUIET;
}

static enum transport_event await_worker(struct engine_link *link, int fd, int milliseconds)
{
    struct pollfd items[] = {{link->worker.done, POLLIN, 0}, {fd, POLLIN, 0}};
    int ready = poll(items, 2, milliseconds);
    if (ready > 0 && items[0].revents)
        advance(link, worker_join(&link->worker), now_ms());
    else if (ready != 0)
        return TRANSPORT_WOKEN;
    return TRANSPORT_QUIET;
}

// Waits until a reply needs it, so that all the requests sent by then share one sync.
static bool commit(struct engine_link *link, struct status *status)
{
    enum durability due = link->due;
    if (link->committed)
        return true;
    link->due = DURABILITY_NONE;
    link->committed = link->tasks.count;
    return !link->store || store_commit(link->store, due, status);
}

static enum transport_event link_receive(struct transport *transport, int fd, int milliseconds,
                                         struct span *frame, struct status *status)
{
    struct engine_link *link = (struct engine_link *)transport;
    if (link->first_returned) {
        task_free(link->tasks.items[0]);
        ARRAY_DROP(link->tasks, 1);
        link->committed--;
        link->first_returned = false;
    }
    if (link->worker.task) {
        enum transport_event event = await_worker(link, fd, milliseconds);
        if (link->worker.task)
            return event;
    }
    if (!commit(link, status)) {
        drop_tasks(link);
        return TRANSPORT_FAILED;
    }
    if (!link->tasks.count)
        return idle(link, fd, milliseconds);
    link->first_returned = true;
    *frame = task_reply(link->tasks.items[0]);
    return TRANSPORT_REPLY;
}

static bool link_close(struct transport *transport, struct status *status)
{
    struct engine_link *link = (struct engine_link *)transport;
    link_abandon(transport, true);
    drop_tasks(link);
    bool ok = store_close(link->store, status);
    if (link->until_exit)
        unfreed_engine = link->engine;
    else
        engine_free(link->engine);
    ARRAY_FREE(link->tasks);
    free(link);
    return ok;
}

struct transport *engine_link_open(const char *folder, bool until_exit, struct status *status)
{
    struct engine_link *link = NEW(struct engine_link);
    link->transport = (struct transport){link_send, link_receive, link_close, .name = "the engine",
                                         .abandon = link_abandon};
    link->until_exit = until_exit;
    // The limit protects a daemon's other clients, and here there are none.
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    link->engine = engine_new(memory, now_ms());
    link->store = folder ? store_open(folder, link->engine, status) : NULL;
    if (link->store || !folder)
        return &link->transport;
    link_close(&link->transport, status);
    return NULL;
}

void engine_link_on_timer(struct transport *transport,
                          void (*on_timer)(void *context, struct span reply), void *context)
{
    struct engine_link *link = (struct engine_link *)transport;
    link->on_timer = on_timer;
    link->context = context;
}
