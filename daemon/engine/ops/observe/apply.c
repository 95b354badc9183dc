#include "daemon/engine/ops/observe/growth.h"
#include "daemon/engine/ops/observe/observation.h"
#include "daemon/engine/ops/observe/resolved.h"
#include "daemon/engine/ops/predict.h"
#include "daemon/engine/producer.h"
#include "daemon/model/stream_input.h"

void observation_end(struct task *task)
{
    struct observation *job = task->job;
    struct stream *stream = job->ingest.stream;
    if (stream) {
        struct entry *entry = stream->model->holder;
        stream->busy = false;
        entry->active_observes--;
        task->engine->snapshot_blockers--;
        if (stream->number == STREAM_UNNAMED)
            stream_free(stream);
        else
            stream_account(stream);
        catalog_account(task->engine, entry);
    }
    if (job->producer)
        job->producer->busy = false;
    if (job->input)
        job->source->close(job->input);
    report_free(&job->report);
    token_list_free(&job->symbols);
    token_list_free(&job->labels);
    corpus_free(&job->states);
}

static enum task_state finish(struct task *task, struct observation *job)
{
    const struct request *request = &task->request;
    struct stream *stream = job->ingest.stream;
    if (closes_sequence(request) || request->flush)
        stream_flush(&job->ingest);
    if (closes_sequence(request))
        stream_close(&job->ingest, true);
    if (task->replayed && stream->paused)
        stream_reset(stream);
    if (task->replayed)
        return TASK_DONE;
    report_pack(&job->report, stream);
    report_pack_alerts(&job->report);
    if (GIVEN(request, predict))
        predict_stream(task, stream, job->predictor, (size_t)request->predict);
    return TASK_DONE;
}

static enum task_state apply_slice(struct task *task)
{
    struct observation *job = task->job;
    size_t count = MIN(job->slice, job->size - job->applied);
    if (task->slices++) {
        fade_between_slices(task);
        journal_slice(task);
    }
    if (has_tokens(job))
        stream_feed_tokens(&job->ingest, job->symbols.tokens.items + job->applied, count,
                           job->labels.tokens.count ? job->labels.tokens.items + job->applied
                                                    : NULL);
    else
        stream_feed_text(&job->ingest, span_slice(task->request.text, job->applied, count));
    job->applied += count;
    return job->applied < job->size ? TASK_AGAIN : finish(task, job);
}

// Does all that comes before the request's own input.
static void prepare_stream(struct task *task, struct observation *job)
{
    const struct request *request = &task->request;
    const struct source_ops *source = task->model->source.ops;
    struct stream *stream = job->ingest.stream;
    if (GIVEN(request, stream) && !stream->begun)
        pack_bool(REPLY(task, "opened"), true);
    if (request->erase && source->erase) {
        size_t erased = source->erase(stream->input, (size_t)request->erase);
        pack_uint(REPLY(task, "erased"), erased);
        if (erased && !stream->paused)
            journal_note_erased(task);
    }
    report_take_unsent(&job->report, stream);
    stream_begin(&job->ingest);
    stream_set_learning(&job->ingest, request->learn);
    resolved_read_progress(&task->resolved, stream);
    stream->used = task->now;
    if (!job->change.transient) {
        stream->stored = true;
        stream->stored_use = task->now;
    }
}

// It cannot fail, since the change was checked in the same step.
static void commit(struct task *task, struct observation *job, bool resumed)
{
    const struct request *request = &task->request;
    struct writer resolved = {0};
    if (request->learn && job->size > job->slice && !task->replayed)
        task->ticket = ++task->engine->serials;
    if (request->learn)
        resolved_write(job->input ? &job->symbols : NULL, resumed ? job->ingest.stream : NULL,
                       &resolved);
    job->change.resolved = bytes_span(&resolved.bytes);
    journal_commit(task, job->change);
    ARRAY_FREE(resolved.bytes);
}

enum task_state observation_begin(struct task *task, struct stream *stream)
{
    struct observation *job = task->job;
    if (!stream)
        stream = stream_new(task->model, task->request.stream);
    bool resumed = stream->paused && task->request.learn;
    job->ingest = report_begin(&job->report, task, stream);
    job->ingest.options.predictor = job->predictor;
    job->producer = producer_advance(task);
    if (job->producer)
        job->producer->busy = true;
    stream->busy = true;
    task->entry->active_observes++;
    task->engine->snapshot_blockers++;
    prepare_stream(task, job);
    commit(task, job, resumed);
    if (has_tokens(job))
        stream_flush(&job->ingest);
    task->step = apply_slice;
    return apply_slice(task);
}
