// Group commit: one sync covers all that was written when it began.
#include <unistd.h>

#include "daemon/store/store_state.h"

uint64_t store_ticket(const struct store *store, enum durability durability)
{
    return durability == DURABILITY_PURGED ? store->taken + 1 : store->wal.appended;
}

bool store_reached(const struct store *store, enum durability durability, uint64_t ticket)
{
    switch (durability) {
    case DURABILITY_WRITTEN:
        return store->flushed >= ticket;
    case DURABILITY_SYNCED:
        return store->synced >= ticket;
    case DURABILITY_PURGED:
        return store->installed >= ticket;
    default:
        return true;
    }
}

bool store_sync_wanted(const struct store *store)
{
    return store->retired >= 0 || store->flushed > store->synced;
}

void store_sync_begin(struct store *store)
{
    store->sync = (struct sync_job){.retired = store->retired,
                                    .file = store->wal.file,
                                    .generation = store->wal.generation,
                                    .header = {store->wal.start, store->flushed, STORAGE_FORMAT}};
    store->retired = -1;
}

// The header is rewritten only after the sync, so it never claims too much. A kill cannot lose it,
// and a power cut can only leave the one before.
void store_sync_work(struct store *store)
{
    struct sync_job *job = &store->sync;
    struct file file = {FILE_LOG, job->generation}, before = {FILE_LOG, job->generation - 1};
    if (job->retired >= 0 && fdatasync(job->retired) != 0)
        folder_fail(&store->folder, "sync", before, &job->status);
    else if (fdatasync(job->file) != 0)
        folder_fail(&store->folder, "sync", file, &job->status);
    else if (!file_header_write(job->file, FILE_LOG, job->header))
        folder_fail(&store->folder, "write", file, &job->status);
    if (job->retired >= 0)
        close(job->retired);
}

void store_sync_end(struct store *store)
{
    if (store->sync.status.code) {
        // A second sync would succeed, though the kernel has thrown the pages away.
        store->flushed = store->synced;
        store_fail(store, &store->sync.status);
        return;
    }
    store->synced = MAX(store->synced, store->sync.header.end);
    engine_counters(store->engine)->syncs++;
}
