#include "client/cli/local.h"

#include <poll.h>
#include <unistd.h>

#include "client/lib/clock.h"
#include "daemon/engine/engine.h"
#include "daemon/store/store.h"

struct local {
    struct transport transport;
    struct engine *engine;
    struct store *store;
    ARRAY(struct task *) tasks; // done, in order
    bool first_returned;        // the first task's reply is with the caller
    size_t committed;           // how many of them are as durable as they must be
    enum durability due;        // what the other tasks need
    void (*on_timer)(void *context, struct span reply);
    void *context;
};

// A closed engine is not freed, since the process is about to end and the kernel reclaims its
// memory far faster.
static struct engine *volatile unfreed_engine;

static int64_t now_ms(void)
{
    return clock_read_ms(CLOCK_REALTIME);
}

static void run(struct local *local, struct task *task)
{
    task_run(task);
    if (local->store)
        store_follow(local->store, task, now_ms());
    local->due = MAX(local->due, task_durability(task));
}

static void local_send(struct transport *transport, struct span frame)
{
    struct local *local = (struct local *)transport;
    struct task *task = task_new(local->engine, frame, now_ms());
    run(local, task);
    ARRAY_PUSH(local->tasks, task);
}

static void drop_tasks(struct local *local)
{
    ARRAY_EACH (task, local->tasks)
        task_free(*task);
    local->tasks.count = local->committed = 0;
    local->first_returned = false;
}

static enum transport_event idle(struct local *local, int fd, int milliseconds)
{
    int64_t deadline = engine_deadline(local->engine);
    if (local->store) {
        store_follow(local->store, NULL, now_ms());
        deadline = MIN(deadline, engine_snapshot_deadline(local->engine));
    }
    int64_t to_timer = MIN(MAX(deadline - now_ms(), 0), INT32_MAX);
    int ready = poll(&(struct pollfd){fd, POLLIN, 0}, 1,
                     (int)(milliseconds < 0 ? to_timer : MIN(milliseconds, to_timer)));
    if (ready != 0)
        return TRANSPORT_WOKEN;
    for (struct task *task; (task = engine_chore(local->engine, now_ms())); task_free(task)) {
        run(local, task);
        if (local->on_timer)
            local->on_timer(local->context, task_reply(task));
    }
    return TRANSPORT_QUIET;
}

// Waits until a reply needs it, so that all the requests sent by then share one sync.
static bool commit(struct local *local, struct status *status)
{
    enum durability due = local->due;
    if (local->committed)
        return true;
    local->due = DURABILITY_NONE;
    local->committed = local->tasks.count;
    return !local->store || store_commit(local->store, due, status);
}

static enum transport_event local_receive(struct transport *transport, int fd, int milliseconds,
                                          struct span *frame, struct status *status)
{
    struct local *local = (struct local *)transport;
    if (local->first_returned) {
        task_free(local->tasks.items[0]);
        ARRAY_DROP(local->tasks, 1);
        local->committed--;
        local->first_returned = false;
    }
    if (!commit(local, status)) {
        drop_tasks(local);
        return TRANSPORT_FAILED;
    }
    if (!local->tasks.count)
        return idle(local, fd, milliseconds);
    local->first_returned = true;
    *frame = task_reply(local->tasks.items[0]);
    return TRANSPORT_REPLY;
}

static bool local_close(struct transport *transport, struct status *status)
{
    struct local *local = (struct local *)transport;
    drop_tasks(local);
    bool ok = store_close(local->store, status);
    unfreed_engine = local->engine;
    ARRAY_FREE(local->tasks);
    free(local);
    return ok;
}

struct transport *local_open(const char *folder, struct status *status)
{
    struct local *local = NEW(struct local);
    local->transport =
        (struct transport){local_send, local_receive, local_close, .name = "the engine"};
    // The limit protects a daemon's other clients, and here there are none.
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    local->engine = engine_new(memory, now_ms());
    local->store = folder ? store_open(folder, local->engine, status) : NULL;
    if (local->store || !folder)
        return &local->transport;
    local_close(&local->transport, status);
    return NULL;
}

void local_on_timer(struct transport *transport, void (*on_timer)(void *context, struct span reply),
                    void *context)
{
    struct local *local = (struct local *)transport;
    local->on_timer = on_timer;
    local->context = context;
}
