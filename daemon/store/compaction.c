// Replacing the logs by a snapshot.
#include <errno.h>
#include <unistd.h>

#include "daemon/store/snapshot.h"
#include "daemon/store/store_state.h"

// The allowances grow with the last snapshot, so that the next takes a bounded share of the work.
enum { LOG_ALLOWANCE_BYTES = 16 << 20 };
static const double replay_allowance_seconds = 2, allowance_seconds_per_byte = 50e-9;
// No model learns more slowly than this, so any further time went on queries.
static const double most_seconds_per_byte = 20e-6;

static uint64_t log_bytes(const struct store *store)
{
    return store->wal.appended - store->baseline.position;
}

double store_replay_seconds(const struct store *store)
{
    double spent = cpu_seconds() - store->baseline.cpu;
    return MIN(spent, (double)log_bytes(store) * most_seconds_per_byte);
}

bool store_snapshot_due(const struct store *store)
{
    uint64_t size = store->baseline.bytes;
    return log_bytes(store) > LOG_ALLOWANCE_BYTES + size ||
           store_replay_seconds(store) >
               replay_allowance_seconds + (double)size * allowance_seconds_per_byte;
}

struct purge *store_add_purge(struct store *store, struct task *task)
{
    struct secret *secret = task_take_secret(task);
    if (!secret)
        return NULL;
    struct purge *purge = purge_new(secret);
    ARRAY_PUSH(store->purges, purge);
    return purge;
}

void store_snapshot_prepare(struct store *store)
{
    struct snapshot_job *job = &store->snapshot;
    *job = (struct snapshot_job){.spare = job->spare, .draft = -1};
    if (job->spare < 0)
        job->spare = wal_create(&store->folder, store->wal.generation + 1, &job->status);
    if (job->spare >= 0)
        job->draft = folder_draft(&store->folder, FILE_SNAPSHOT, &job->status);
}

// An unused log serves again, so that attempts on a failing disk do not pile up files.
static void start_log(struct store *store)
{
    struct wal *wal = &store->wal;
    store_flush(store);
    if (wal->used) {
        store->retired = wal->file;
        wal->file = store->snapshot.spare;
        wal->generation++;
        wal->used = false;
        store->snapshot.spare = -1;
    }
    wal->start = wal->written = wal->appended;
}

bool store_snapshot_take(struct store *store, bool forked)
{
    struct snapshot_job *job = &store->snapshot;
    if (!job->status.code && (store->retired >= 0 || !engine_at_rest(store->engine)))
        return false;
    store->taken++;
    job->purges = store->purges;
    store->purges = (purge_list){0};
    engine_snapshot_begin(store->engine);
    if (job->status.code)
        return true;
    start_log(store);
    job->generation = store->wal.generation;
    struct snapshot snapshot = {store->engine, store->wal.start, job->purges};
    if (!forked)
        job->error = snapshot_write(job->draft, &snapshot);
    else if ((job->child = snapshot_fork(job->draft, &snapshot)) < 0)
        job->error = errno;
    job->baseline = (struct baseline){.position = store->wal.start, .cpu = cpu_seconds()};
    return true;
}

void store_snapshot_install(struct store *store)
{
    struct snapshot_job *job = &store->snapshot;
    struct file file = {FILE_SNAPSHOT, job->generation};
    if (job->status.code)
        return;
    errno = job->child > 0 ? snapshot_wait(job->child) : job->error;
    if (errno)
        folder_fail(&store->folder, "write", file, &job->status);
    else if (folder_publish(&store->folder, job->draft, file, &job->status))
        folder_prune(&store->folder, job->generation, &job->status);
    job->baseline.bytes = (uint64_t)lseek(job->draft, 0, SEEK_END);
    close(job->draft);
    folder_discard(&store->folder, FILE_SNAPSHOT);
    // Until the older files are gone, those that `salvage` kept may be links to them.
    ARRAY_EACH (purge, job->purges)
        if (!job->status.code)
            purge_damaged(*purge, &store->folder);
}

void store_snapshot_end(struct store *store)
{
    struct snapshot_job *job = &store->snapshot;
    engine_snapshot_end(store->engine);
    ARRAY_EACH (purge, job->purges)
        if (job->status.code)
            (*purge)->outcome = job->status;
    ARRAY_FREE(job->purges);
    if (job->status.code) {
        store_fail(store, &job->status);
        return;
    }
    store->baseline = job->baseline;
    store->installed = store->taken;
    store->synced = MAX(store->synced, job->baseline.position);
    store->flushed = MAX(store->flushed, job->baseline.position);
    if (store->wal.appended == job->baseline.position)
        store->failure.code = STATUS_OK;
    engine_counters(store->engine)->snapshots++;
    engine_counters(store->engine)->log_bytes = log_bytes(store);
}
