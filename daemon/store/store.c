#include <unistd.h>

#include "daemon/store/store_state.h"

// On closing, a snapshot must save the next start about as much time as it takes.
static const double closing_seconds = 0.02, closing_seconds_per_byte = 20e-9;
enum { CLOSING_LOG_BYTES = 256 << 10 };

void store_fail(struct store *store, const struct status *status)
{
    store->failure = *status;
    store->wal.buffer.count = 0;
    engine_counters(store->engine)->io_errors++;
}

const struct status *store_failure(const struct store *store)
{
    return store->failure.code ? &store->failure : NULL;
}

static void fail_write(struct store *store)
{
    struct status status;
    folder_fail(&store->folder, "write", (struct file){FILE_LOG, store->wal.generation}, &status);
    store_fail(store, &status);
}

static bool journal_ready(void *context, struct status *status)
{
    const struct status *failure = store_failure(context);
    return !failure || FAIL(status, IO_ERROR, "%.400s; changes are refused until the disk is well",
                            failure->message);
}

static void journal_append(void *context, struct span head, struct span body)
{
    struct store *store = context;
    // A dropped record still moves the position, so that no earlier snapshot passes for current.
    if (store_failure(store))
        store->wal.appended++;
    else if (!wal_append(&store->wal, head, body))
        fail_write(store);
}

void store_flush(struct store *store)
{
    if (store_failure(store) || store->flushed == store->wal.appended)
        return;
    if (wal_flush(&store->wal))
        store->flushed = store->wal.appended;
    else
        fail_write(store);
    engine_counters(store->engine)->log_bytes = store->flushed - store->baseline.position;
}

static void store_free(struct store *store)
{
    if (store->retired >= 0)
        close(store->retired);
    if (store->snapshot.spare >= 0)
        close(store->snapshot.spare);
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
    engine_set_journal(engine, (struct journal){journal_ready, journal_append, store});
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
    if (saved && closing_snapshot_due(store))
        snapshot_now(store);
    store_free(store);
    return saved;
}
