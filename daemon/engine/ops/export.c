// `export`. One that is larger than a frame goes to a spill file, so that a full daemon can still
// be backed up, and exports that nobody fetches take no memory.
#include "daemon/engine/ops/reading.h"
#include "daemon/engine/transfer.h"
#include "daemon/model/export_format.h"

enum { HEAD_BYTES = 4096 }; // more than a reply has before its `data`

struct export_job {
    const struct spill *spill; // NULL if it may not spill
    int file;                  // -1 until it does
    byte_array held;           // until then
    size_t most_held, size;
    bool lost; // some of it had no place
};

static void drop_output(struct export_job *job)
{
    ARRAY_FREE(job->held);
    if (job->file >= 0)
        job->spill->close(job->file);
    job->file = -1;
}

static void end_export(struct task *task)
{
    drop_output(task->job);
}

static bool begin_spill(struct export_job *job)
{
    job->file = job->spill ? job->spill->open(job->spill->context) : -1;
    bool written = job->file >= 0 && job->spill->write(job->file, bytes_span(&job->held), 0);
    ARRAY_FREE(job->held);
    return written;
}

static void take_piece(void *context, struct span piece)
{
    struct export_job *job = context;
    if (job->size + piece.size <= job->most_held)
        bytes_append(&job->held, piece);
    else if (!job->lost)
        job->lost =
            (job->file < 0 && !begin_spill(job)) || !job->spill->write(job->file, piece, job->size);
    job->size += piece.size;
}

static void write_export(struct task *task)
{
    struct export_job *job = task->job;
    struct writer writer = {.sink = take_piece, .context = job};
    if (task->request.format == FORMAT_ARPA)
        ngram_write_arpa(task->model->counts, task->model->vocab, &writer);
    else
        export_write(task->model, true, &writer);
    writer_flush(&writer);
    ARRAY_FREE(writer.bytes);
    if (job->size > MAX_TRANSFER_BYTES - HEAD_BYTES)
        status_set(&task->status, STATUS_TOO_LARGE, "the export is past the limit of 4 GiB");
    else if (job->size <= job->most_held)
        pack_bytes(REPLY(task, "data"), bytes_span(&job->held));
    ARRAY_FREE(job->held);
}

// Without a disk that takes it, it is written again into memory, where it is held twice for a
// moment.
static enum task_state write_to_memory(struct task *task, struct export_job *job)
{
    drop_output(job);
    *job = (struct export_job){.file = -1, .most_held = job->size};
    if (!task_reserve(task, 2 * job->most_held))
        return TASK_DONE;
    return task_compute(task, whole_model_work(task), write_export, transfer_large_reply);
}

static enum task_state finish(struct task *task)
{
    struct export_job *job = task->job;
    int file = job->file;
    if (job->lost)
        return write_to_memory(task, job);
    if (file < 0)
        return transfer_large_reply(task);
    job->file = -1;
    pack_bytes_head(REPLY(task, "data"), job->size);
    return transfer_spilled_reply(task, file, job->size);
}

enum task_state op_export(struct task *task)
{
    const struct engine *engine = task->engine;
    if (task->request.format == FORMAT_ARPA && !check_has_symbols(task))
        return TASK_DONE;
    if (!task_lock_to_read(task))
        return TASK_BLOCKED;
    // Exports that wait to be fetched may fill about as much of the disk as a snapshot could.
    bool spills = engine->spill.open && engine->spilled_bytes < engine->counters.max_memory_bytes;
    struct export_job *job = task_job(task, sizeof *job, end_export);
    *job = (struct export_job){spills ? &engine->spill : NULL, -1,
                               .most_held = MAX_REQUEST_BYTES - HEAD_BYTES};
    return task_compute(task, whole_model_work(task), write_export, finish);
}
