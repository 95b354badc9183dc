// Opening and closing a store, and its steps run one after another for a caller that may block.
#include <unistd.h>

#include "daemon/store/spill.h"
#include "daemon/store/store_state.h"

// On closing, a snapshot must save the next start about as much time as it takes.
static const double closing_seconds = 0.02, closing_seconds_per_byte = 20e-9;
enum { CLOSING_LOG_BYTES = 256 << 10 };

static void store_free(struct store *store)
{
    if (store->retired >= 0)
        close(store->retired);
    if (store->snapshot.spare >= 0)
        close(store->snapshot.spare);
    ARRAY_FREE(store->purges);
    wal_close(&store->wal);
    folder_close(&store->folder);
    free(store);
}

struct store *store_open(const char *folder, struct engine *engine, struct status *status)
{
    struct store *store = NEW(struct store);
    *store = (struct store){.engine = engine,
                            .wal = {.file = -1, .framer = framer_new()},
                            .retired = -1,
                            .snapshot.spare = -1};
    if (!folder_open(&store->folder, folder, status) ||
        !folder_recover(&store->folder, engine, &store->wal, &store->baseline, status)) {
        store_free(store);
        return NULL;
    }
    store->opened = store->flushed = store->synced = store->wal.appended;
    engine_counters(engine)->log_bytes = store->flushed - store->baseline.position;
    engine_set_spill(engine, folder_spill(&store->folder));
    engine_set_journal(engine, store_journal(store));
    return store;
}

static void sync_now(struct store *store)
{
    if (!store_sync_wanted(store))
        return;
    store_sync_begin(store);
    store_sync_work(store);
    store_sync_end(store);
}

static void snapshot_now(struct store *store)
{
    sync_now(store);
    store_snapshot_prepare(store);
    store_snapshot_take(store, false);
    store_snapshot_install(store);
    store_snapshot_end(store);
    sync_now(store);
}

bool store_commit(struct store *store, enum durability durability, struct status *status)
{
    if (durability == DURABILITY_NONE)
        return true;
    uint64_t ticket = store_ticket(store, durability);
    store_flush(store);
    if (durability == DURABILITY_SYNCED)
        sync_now(store);
    if (!store_reached(store, durability, ticket) ||
        (store->wal.appended > store->opened && store_snapshot_due(store)))
        snapshot_now(store);
    if (store_reached(store, durability, ticket))
        return true;
    *status = store->failure;
    return false;
}

void store_follow(struct store *store, struct task *task, int64_t now)
{
    struct purge *purge = task ? store_add_purge(store, task) : NULL;
    if (!purge && engine_snapshot_deadline(store->engine) > now)
        return;
    snapshot_now(store);
    if (purge)
        task_settle(task, &purge->outcome);
    purge_free(purge);
}

static bool closing_snapshot_due(const struct store *store)
{
    uint64_t size = store->baseline.bytes;
    return store->wal.appended > store->opened &&
           (store->wal.appended - store->baseline.position > CLOSING_LOG_BYTES + size ||
            store_replay_seconds(store) >
                closing_seconds + (double)size * closing_seconds_per_byte);
}

bool store_close(struct store *store, struct status *status)
{
    if (!store)
        return true;
    bool saved = store_commit(store, DURABILITY_SYNCED, status);
    // No process may come after this one to take erased text off the disk.
    if (saved && (engine_snapshot_deadline(store->engine) < INT64_MAX || store_failure(store)))
        saved = store_commit(store, DURABILITY_PURGED, status);
    else if (saved && closing_snapshot_due(store))
        snapshot_now(store);
    store_free(store);
    return saved;
}
