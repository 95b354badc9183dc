// `release` and `tick`: the end of streams and producers, on request or by their timers.
#include "daemon/engine/ops/handlers.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/report.h"
#include "daemon/model/stream_input.h"

// About the most that a stream holds back from learning.
enum { HELD_SYMBOLS = 512 };

struct release {
    struct report report;
    struct ingest ingest;
    bool closes_stream;
};

static void end_release(struct task *task)
{
    report_free(&((struct release *)task->job)->report);
}

static void feed_stream(struct task *task)
{
    struct release *job = task->job;
    struct stream *stream = job->ingest.stream;
    if (job->closes_stream) {
        report_take_unsent(&job->report, stream);
        stream_flush(&job->ingest);
        stream_close(&job->ingest, false);
        stream_free(stream);
    } else if (stream) {
        stream_tick(&job->ingest);
        report_keep_unsent(&job->report, stream);
        stream_account(stream);
    }
    report_pack_alerts(&job->report);
}

static enum task_state finish(struct task *task)
{
    report_publish(&((struct release *)task->job)->report);
    catalog_account(task->engine, task->entry);
    return TASK_DONE;
}

// Closes the request's stream and producer: if `only_idle`, only those whose time is up.
static enum task_state close_clients(struct task *task, bool only_idle)
{
    struct stream *stream = registry_find(&task->model->streams, task->request.stream);
    struct producer *producer = registry_find(&task->entry->producers, task->request.producer);
    const struct amount held = {HELD_SYMBOLS, 1, 0};
    double work = stream ? stream_peak_work(stream) + model_peak_work(task->model, held) : 0;
    if ((stream && stream->busy) || (producer && producer->busy) ||
        (work > SLICE_WORK && !task_lock(task, work)))
        return TASK_BLOCKED;
    bool closes_stream = stream && (!only_idle || stream_expiry(stream) <= task->now);
    bool closes_producer = producer && (!only_idle || producer_deadline(producer) <= task->now);
    bool changes = closes_stream || closes_producer || (stream && !stream->paused);
    if (!journal_commit(task, (struct change){task->request.op, .transient = !changes}))
        return TASK_DONE;
    struct release *job = task_job(task, sizeof *job, end_release);
    job->ingest = report_begin(&job->report, task, stream);
    job->closes_stream = closes_stream;
    if (closes_producer)
        producer_free(producer);
    return task_compute(task, work, feed_stream, finish);
}

enum task_state op_release(struct task *task)
{
    if (!GIVEN(&task->request, stream) && !GIVEN(&task->request, producer))
        return REFUSE(task, BAD_REQUEST, "`release` needs `stream`, `producer` or both");
    return close_clients(task, false);
}

enum task_state op_tick(struct task *task)
{
    return close_clients(task, true);
}
