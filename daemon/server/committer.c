#include "daemon/server/committer.h"

#include <systemd/sd-daemon.h>

#include "daemon/server/diagnostics.h"

// Input that asked for no sync still reaches the disk within a second, the sync included.
enum { LAZY_SYNC_MS = 400 };
// Attempts on a failing disk are this far apart, or so many times as long as the last one took.
enum { RETRY_MS = 1000, RETRY_FACTOR = 4 };

void committer_init(struct committer *committer, struct store *store, struct scheduler *scheduler)
{
    *committer = (struct committer){.store = store, .scheduler = scheduler};
    // Records in the write-ahead log at start-up mean a crash, which may have come between a `drop`
    // and its purge.
    committer->snapshot_due = engine_counters(scheduler->engine)->log_bytes > 0;
    STAILQ_INIT(&committer->written);
    STAILQ_INIT(&committer->synced);
    STAILQ_INIT(&committer->purged);
    uv_timer_init(scheduler->loop, &committer->sync_timer);
    uv_timer_init(scheduler->loop, &committer->retry_timer);
    uv_timer_init(scheduler->loop, &committer->deadline_timer);
    committer->deadline_timer.data = committer;
    committer->sync_work.data = committer->snapshot_work.data = committer;
    committer->sync_timer.data = committer->retry_timer.data = committer;
}

// Replies to queries join those that wait only for a write, which keeps the two in order.
void committer_await(struct committer *committer, struct waiter *waiter, struct task *task)
{
    enum durability durability = task_durability(task);
    struct waiter_list *list = durability == DURABILITY_PURGED   ? &committer->purged
                               : durability == DURABILITY_SYNCED ? &committer->synced
                                                                 : &committer->written;
    waiter->durability = durability;
    waiter->ticket = store_ticket(committer->store, durability);
    waiter->purge = store_add_purge(committer->store, task);
    STAILQ_INSERT_TAIL(list, waiter, link);
}

// A purge gets its own attempt even on a failed disk: dropping a model may free the space that is
// lacking.
static bool must_fail(const struct committer *committer, const struct waiter *waiter)
{
    return store_failure(committer->store) &&
           (waiter->durability != DURABILITY_PURGED ||
            (committer->phase == SNAPSHOT_NONE &&
             waiter->ticket < store_ticket(committer->store, DURABILITY_PURGED)));
}

static void release(const struct committer *committer, struct waiter_list *list)
{
    const struct store *store = committer->store;
    for (struct waiter *waiter; (waiter = STAILQ_FIRST(list));) {
        bool reached = store_reached(store, waiter->durability, waiter->ticket);
        if (!reached && !must_fail(committer, waiter))
            return;
        STAILQ_REMOVE_HEAD(list, link);
        struct purge *purge = waiter->purge;
        const struct status *outcome = purge && purge->outcome.code ? &purge->outcome : NULL;
        waiter->release(waiter, reached ? outcome : store_failure(store));
        purge_free(purge);
    }
}

static void sync_work(uv_work_t *work)
{
    store_sync_work(((struct committer *)work->data)->store);
}

static void after_sync(uv_work_t *work, int status)
{
    (void)status;
    struct committer *committer = work->data;
    store_sync_end(committer->store);
    committer->syncing = false;
    if (committer->phase == SNAPSHOT_NONE && !store_failure(committer->store))
        committer->snapshot_due = store_snapshot_due(committer->store);
}

static void on_sync_due(uv_timer_t *timer)
{
    ((struct committer *)timer->data)->sync_due = true;
}

static void drive_sync(struct committer *committer)
{
    if (!store_sync_wanted(committer->store))
        return;
    if (!committer->sync_due && STAILQ_EMPTY(&committer->synced)) {
        if (!uv_is_active((uv_handle_t *)&committer->sync_timer))
            uv_timer_start(&committer->sync_timer, on_sync_due, LAZY_SYNC_MS, 0);
    } else if (!committer->syncing) {
        uv_timer_stop(&committer->sync_timer);
        committer->sync_due = false;
        committer->syncing = true;
        store_sync_begin(committer->store);
        uv_queue_work(committer->scheduler->loop, &committer->sync_work, sync_work, after_sync);
    }
}

static void prepare_work(uv_work_t *work)
{
    store_snapshot_prepare(((struct committer *)work->data)->store);
}

static void after_prepare(uv_work_t *work, int status)
{
    (void)status;
    struct committer *committer = work->data;
    committer->phase = SNAPSHOT_HOLDING;
    scheduler_hold(committer->scheduler, true);
}

static void install_work(uv_work_t *work)
{
    store_snapshot_install(((struct committer *)work->data)->store);
}

static void on_retry(uv_timer_t *timer)
{
    struct committer *committer = timer->data;
    committer->snapshot_due = committer->phase == SNAPSHOT_NONE && store_failure(committer->store);
}

static void after_install(uv_work_t *work, int status)
{
    (void)status;
    struct committer *committer = work->data;
    store_snapshot_end(committer->store);
    committer->phase = SNAPSHOT_NONE;
    scheduler_hold(committer->scheduler, false); // wakes the changes that waited behind a `forget`
    uint64_t took = uv_now(work->loop) - committer->snapshot_began;
    if (store_failure(committer->store))
        uv_timer_start(&committer->retry_timer, on_retry, MAX(RETRY_MS, RETRY_FACTOR * took), 0);
}

static void on_deadline(uv_timer_t *timer)
{
    ((struct committer *)timer->data)->snapshot_due = true;
}

// The timer is set once, so that a clock that is put back cannot delay it.
static void watch_deadline(struct committer *committer)
{
    uv_timer_t *timer = &committer->deadline_timer;
    int64_t deadline = engine_snapshot_deadline(committer->scheduler->engine);
    if (deadline == INT64_MAX || store_failure(committer->store))
        uv_timer_stop(timer);
    else if (deadline <= clock_now())
        committer->snapshot_due |= committer->phase == SNAPSHOT_NONE;
    else if (!uv_is_active((uv_handle_t *)timer))
        uv_timer_start(timer, on_deadline, (uint64_t)MAX(deadline - clock_now(), 0), 0);
}

static void drive_snapshot(struct committer *committer)
{
    uv_loop_t *loop = committer->scheduler->loop;
    bool wanted = !STAILQ_EMPTY(&committer->purged) ||
                  (committer->snapshot_due && !committer->scheduler->stopping);
    if (committer->phase == SNAPSHOT_NONE && wanted) {
        committer->phase = SNAPSHOT_PREPARING;
        committer->snapshot_due = false;
        committer->snapshot_began = uv_now(loop);
        uv_queue_work(loop, &committer->snapshot_work, prepare_work, after_prepare);
    } else if (committer->phase == SNAPSHOT_HOLDING &&
               store_snapshot_take(committer->store, SNAPSHOTS_FORK)) {
        committer->phase = SNAPSHOT_INSTALLING;
        committer->sync_due = store_sync_wanted(committer->store);
        scheduler_hold(committer->scheduler, false);
        uv_queue_work(loop, &committer->snapshot_work, install_work, after_install);
    }
}

static void report_disk_state(struct committer *committer)
{
    const struct status *failure = store_failure(committer->store);
    if (committer->failed == (failure != NULL))
        return;
    committer->failed = failure;
    if (failure) {
        diagnostic_print(LOG_ERR, "%s; changes are refused until the disk is well",
                         failure->message);
        sd_notifyf(false, "STATUS=Answering queries only: %s", failure->message);
        uv_timer_start(&committer->retry_timer, on_retry, RETRY_MS, 0);
    } else {
        diagnostic_print(LOG_NOTICE, "the disk is well again, and changes are accepted");
        sd_notify(false, "STATUS=Serving");
    }
}

void committer_advance(struct committer *committer)
{
    store_flush(committer->store);
    release(committer, &committer->written);
    release(committer, &committer->synced);
    release(committer, &committer->purged);
    watch_deadline(committer);
    drive_snapshot(committer);
    drive_sync(committer);
    report_disk_state(committer);
}

bool committer_drained(const struct committer *committer)
{
    return STAILQ_EMPTY(&committer->written) && STAILQ_EMPTY(&committer->synced) &&
           STAILQ_EMPTY(&committer->purged) && !committer->syncing &&
           committer->phase == SNAPSHOT_NONE;
}
