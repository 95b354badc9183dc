// `release` and `tick`: the end of streams and producers, on request or by their timers.
#include "daemon/engine/ops/handlers.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/report.h"
#include "daemon/model/stream_input.h"

static void close_stream(struct report *report, struct ingest *ingest)
{
    report_take_unsent(report, ingest->stream);
    stream_flush(ingest);
    stream_close(ingest, false);
    stream_free(ingest->stream);
}

static void tick_stream(struct report *report, struct ingest *ingest)
{
    stream_tick(ingest);
    report_keep_unsent(report, ingest->stream);
    stream_account(ingest->stream);
}

// Closes the request's stream and producer: if `only_idle`, only those whose time is up.
static enum task_state close_clients(struct task *task, bool only_idle)
{
    struct stream *stream = registry_find(&task->model->streams, task->request.stream);
    struct producer *producer = registry_find(&task->entry->producers, task->request.producer);
    if ((stream && stream->busy) || (producer && producer->busy))
        return TASK_BLOCKED;
    bool closes_stream = stream && (!only_idle || stream_expiry(stream) <= task->now);
    bool closes_producer = producer && (!only_idle || producer_deadline(producer) <= task->now);
    bool changes = closes_stream || closes_producer || (stream && !stream->paused);
    if (!journal_commit(task, (struct change){task->request.op, .transient = !changes}))
        return TASK_DONE;
    struct report report = {0};
    struct ingest ingest = report_begin(&report, task, stream);
    if (stream)
        (closes_stream ? close_stream : tick_stream)(&report, &ingest);
    if (closes_producer)
        producer_free(producer);
    report_pack_alerts(&report);
    report_free(&report);
    catalog_account(task->engine, task->entry);
    return TASK_DONE;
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
