// The store as the engine's journal, and what follows when the disk fails.
#include "daemon/store/store_state.h"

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

static bool ready(void *context, struct status *status)
{
    const struct status *failure = store_failure(context);
    return !failure || FAIL(status, IO_ERROR, "%.400s; changes are refused until the disk is well",
                            failure->message);
}

static void append(void *context, struct span head, struct span body)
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

struct journal store_journal(struct store *store)
{
    return (struct journal){ready, append, store};
}
