#include "daemon/server/keeper.h"

#include <systemd/sd-daemon.h>

#include "daemon/server/diagnostics.h"

// Input that asked for no sync still reaches the disk within a second, the sync included.
enum { LAZY_SYNC_MS = 400 };
// Attempts on a failing disk are this far apart, or so many times as long as the last one took.
enum { RETRY_MS = 1000, RETRY_FACTOR = 4 };

void keeper_init(struct keeper *keeper, struct store *store, struct scheduler *scheduler)
{
    *keeper = (struct keeper){.store = store, .scheduler = scheduler};
    // A log at the start means a crash, which may have come between a `drop` and its purge.
    keeper->snapshot_due = engine_counters(scheduler->engine)->log_bytes > 0;
    STAILQ_INIT(&keeper->written);
    STAILQ_INIT(&keeper->synced);
    STAILQ_INIT(&keeper->purged);
    uv_timer_init(scheduler->loop, &keeper->sync_timer);
    uv_timer_init(scheduler->loop, &keeper->retry_timer);
    keeper->sync_work.data = keeper->snapshot_work.data = keeper;
    keeper->sync_timer.data = keeper->retry_timer.data = keeper;
}

// Replies to queries join those that wait only for a write, which keeps the two in order.
void keeper_await(struct keeper *keeper, struct waiter *waiter, enum durability durability)
{
    struct waiter_list *list = durability == DURABILITY_PURGED   ? &keeper->purged
                               : durability == DURABILITY_SYNCED ? &keeper->synced
                                                                 : &keeper->written;
    waiter->durability = durability;
    waiter->ticket = store_ticket(keeper->store, durability);
    STAILQ_INSERT_TAIL(list, waiter, link);
}

// A purge gets its own attempt even on a failed disk: dropping a model may be what mends it.
static bool is_hopeless(const struct keeper *keeper, const struct waiter *waiter)
{
    return store_failure(keeper->store) &&
           (waiter->durability != DURABILITY_PURGED ||
            (keeper->phase == SNAPSHOT_NONE &&
             waiter->ticket < store_ticket(keeper->store, DURABILITY_PURGED)));
}

static void release(const struct keeper *keeper, struct waiter_list *list)
{
    const struct store *store = keeper->store;
    for (struct waiter *waiter; (waiter = STAILQ_FIRST(list));) {
        bool reached = store_reached(store, waiter->durability, waiter->ticket);
        if (!reached && !is_hopeless(keeper, waiter))
            return;
        STAILQ_REMOVE_HEAD(list, link);
        waiter->release(waiter, reached ? NULL : store_failure(store));
    }
}

static void sync_work(uv_work_t *work)
{
    store_sync_work(((struct keeper *)work->data)->store);
}

static void after_sync(uv_work_t *work, int status)
{
    (void)status;
    struct keeper *keeper = work->data;
    store_sync_end(keeper->store);
    keeper->syncing = false;
    if (keeper->phase == SNAPSHOT_NONE && !store_failure(keeper->store))
        keeper->snapshot_due = store_snapshot_due(keeper->store);
}

static void on_sync_due(uv_timer_t *timer)
{
    ((struct keeper *)timer->data)->sync_due = true;
}

static void drive_sync(struct keeper *keeper)
{
    if (!store_sync_wanted(keeper->store))
        return;
    if (!keeper->sync_due && STAILQ_EMPTY(&keeper->synced)) {
        if (!uv_is_active((uv_handle_t *)&keeper->sync_timer))
            uv_timer_start(&keeper->sync_timer, on_sync_due, LAZY_SYNC_MS, 0);
    } else if (!keeper->syncing) {
        uv_timer_stop(&keeper->sync_timer);
        keeper->sync_due = false;
        keeper->syncing = true;
        store_sync_begin(keeper->store);
        uv_queue_work(keeper->scheduler->loop, &keeper->sync_work, sync_work, after_sync);
    }
}

static void prepare_work(uv_work_t *work)
{
    store_snapshot_prepare(((struct keeper *)work->data)->store);
}

static void after_prepare(uv_work_t *work, int status)
{
    (void)status;
    struct keeper *keeper = work->data;
    keeper->phase = SNAPSHOT_HOLDING;
    scheduler_hold(keeper->scheduler, true);
}

static void install_work(uv_work_t *work)
{
    store_snapshot_install(((struct keeper *)work->data)->store);
}

static void on_retry(uv_timer_t *timer)
{
    struct keeper *keeper = timer->data;
    keeper->snapshot_due = keeper->phase == SNAPSHOT_NONE && store_failure(keeper->store);
}

static void after_install(uv_work_t *work, int status)
{
    (void)status;
    struct keeper *keeper = work->data;
    store_snapshot_end(keeper->store);
    keeper->phase = SNAPSHOT_NONE;
    uint64_t took = uv_now(work->loop) - keeper->snapshot_began;
    if (store_failure(keeper->store))
        uv_timer_start(&keeper->retry_timer, on_retry, MAX(RETRY_MS, RETRY_FACTOR * took), 0);
}

static void drive_snapshot(struct keeper *keeper)
{
    uv_loop_t *loop = keeper->scheduler->loop;
    bool wanted =
        !STAILQ_EMPTY(&keeper->purged) || (keeper->snapshot_due && !keeper->scheduler->stopping);
    if (keeper->phase == SNAPSHOT_NONE && wanted) {
        keeper->phase = SNAPSHOT_PREPARING;
        keeper->snapshot_due = false;
        keeper->snapshot_began = uv_now(loop);
        uv_queue_work(loop, &keeper->snapshot_work, prepare_work, after_prepare);
    } else if (keeper->phase == SNAPSHOT_HOLDING &&
               store_snapshot_take(keeper->store, SNAPSHOTS_FORK)) {
        keeper->phase = SNAPSHOT_INSTALLING;
        keeper->sync_due = store_sync_wanted(keeper->store);
        scheduler_hold(keeper->scheduler, false);
        uv_queue_work(loop, &keeper->snapshot_work, install_work, after_install);
    }
}

static void notice_health(struct keeper *keeper)
{
    const struct status *failure = store_failure(keeper->store);
    if (keeper->failed == (failure != NULL))
        return;
    keeper->failed = failure;
    if (failure) {
        diagnostic_print(LOG_ERR, "%s; changes are refused until the disk is well",
                         failure->message);
        sd_notifyf(false, "STATUS=Answering queries only: %s", failure->message);
        uv_timer_start(&keeper->retry_timer, on_retry, RETRY_MS, 0);
    } else {
        diagnostic_print(LOG_NOTICE, "the disk is well again, and changes are accepted");
        sd_notify(false, "STATUS=Serving");
    }
}

void keeper_settle(struct keeper *keeper)
{
    store_flush(keeper->store);
    release(keeper, &keeper->written);
    release(keeper, &keeper->synced);
    release(keeper, &keeper->purged);
    drive_snapshot(keeper);
    drive_sync(keeper);
    notice_health(keeper);
}

bool keeper_drained(const struct keeper *keeper)
{
    return STAILQ_EMPTY(&keeper->written) && STAILQ_EMPTY(&keeper->synced) &&
           STAILQ_EMPTY(&keeper->purged) && !keeper->syncing && keeper->phase == SNAPSHOT_NONE;
}
