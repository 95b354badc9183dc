// `release` and `tick`: the end of streams and producers, on request or by their timers.
#include "daemon/engine/ops/feed.h"
#include "daemon/engine/state/producer.h"
#include "daemon/engine/watch/log_source.h"

static void close_stream(struct intake *intake)
{
    intake_flush(intake);
    intake_close(intake, false);
    stream_free(intake->stream);
}

static void tick_stream(struct intake *intake)
{
    if (intake->stream->log)
        log_source_tick(intake);
    stream_account(intake->stream);
}

// Closes the request's stream and producer: if `only_idle`, only those whose time is up.
static enum task_state close_clients(struct task *task, bool only_idle)
{
    struct model *model = task->model;
    struct stream *stream = registry_find(&model->streams, task->request.stream);
    struct producer *producer = registry_find(&model->producers, task->request.producer);
    if ((stream && stream->busy) || (producer && producer->busy))
        return TASK_BLOCKED;
    bool closes_stream = stream && (!only_idle || stream_expiry(stream) <= task->now);
    bool closes_producer = producer && (!only_idle || producer_deadline(producer) <= task->now);
    if (model->settings.persist &&
        (closes_stream || closes_producer || (stream && !stream->paused))) {
        if (!journal_ready(task))
            return TASK_DONE;
        journal_request(task, task->frame);
    }
    struct intake intake = intake_of(task, stream, stream && !stream->paused);
    if (stream)
        (closes_stream ? close_stream : tick_stream)(&intake);
    if (closes_producer)
        producer_free(producer);
    reply_alerts(task, &intake.report);
    report_free(&intake.report);
    engine_account(task->engine, model);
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
