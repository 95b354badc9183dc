#include "daemon/engine/ops/observe/growth.h"
#include "daemon/engine/ops/observe/observation.h"
#include "daemon/engine/ops/observe/resolved.h"
#include "daemon/engine/ops/predict.h"
#include "daemon/engine/producer.h"
#include "daemon/model/stream_input.h"

enum { WORK_PER_REPLY_BYTE = 4 };

void observation_end(struct task *task)
{
    struct observation *job = task->job;
    struct stream *stream = job->ingest.stream;
    if (stream) {
        stream->busy = false;
        if (stream->number == STREAM_UNNAMED)
            stream_free(stream);
        else
            stream_account(stream);
        task_end_observing(task);
        catalog_account(task->engine, task->entry);
    }
    if (job->producer)
        job->producer->busy = false;
    if (job->input)
        job->source->close(job->input);
    ARRAY_FREE(job->resolved.bytes);
    report_free(&job->report);
    token_list_free(&job->symbols);
    token_list_free(&job->labels);
    corpus_free(&job->states);
    ARRAY_FREE(job->runs);
    captions_free(&job->captions);
}

// What the next slice may cost beyond the usual.
static double peak_work(const struct task *task, const struct stream *stream)
{
    const struct observation *job = task->job;
    const struct request *request = &task->request;
    size_t size = MIN(job->slice, job->size - job->applied) + 2;
    double work = stream ? stream_peak_work(stream) : 0;
    if (request->learn || (stream && !stream->paused)) {
        size_t symbols =
            has_tokens(job) ? size : size / task->model->source.kind->bytes_per_symbol + 2;
        work += model_peak_work(task->model, (struct amount){size, symbols, size});
    }
    if (request->decode || request->score || request->totals || GIVEN(request, predict))
        work += task_query_work(task, job->predictor, (size_t)request->predict);
    // The reply is put together at the end.
    return work +
           (job->applied + job->slice >= job->size ? (double)job->size * WORK_PER_REPLY_BYTE : 0);
}

bool observation_may_run(const struct task *task, const struct stream *stream)
{
    double work = peak_work(task, stream);
    return work <= SLICE_WORK || task_may_lock(task, work);
}

static void finish_input(struct task *task, struct observation *job)
{
    const struct request *request = &task->request;
    struct stream *stream = job->ingest.stream;
    if (closes_sequence(request) || request->flush)
        stream_flush(&job->ingest);
    if (!GIVEN(request, stream) || (request->end && !request->keys))
        stream_close(&job->ingest, true);
    if (task->replayed && stream->paused)
        stream_reset(stream);
    if (task->replayed)
        return;
    report_pack(&job->report, stream);
    report_pack_alerts(&job->report);
    if (GIVEN(request, predict))
        predict_stream(task, stream, job->predictor, (size_t)request->predict);
}

static const struct token_list *labelled_text(const struct task *task)
{
    const struct observation *job = task->job;
    bool cut_by_rule = !task->request.symbols && !job->rules.format.family; // not just by lines
    return task->request.labels && cut_by_rule ? &job->symbols : NULL;
}

static void save_position(const struct task *task, struct writer *writer)
{
    const struct observation *job = task->job;
    resolved_write(
        (struct resolved){labelled_text(task), job->ingest.stream, job->applied, job->slice},
        writer);
}

// Does all that comes before the request's own input.
static void prepare_stream(struct task *task, struct observation *job)
{
    const struct request *request = &task->request;
    const struct source_ops *source = task->model->source.ops;
    struct stream *stream = job->ingest.stream;
    bool resumed = stream->paused && request->learn;
    if (GIVEN(request, stream) && !stream->begun)
        pack_bool(REPLY(task, "opened"), true);
    if (request->erase && source->erase) {
        size_t erased = source->erase(stream->input, (size_t)request->erase);
        pack_uint(REPLY(task, "erased"), erased);
        job->erased = erased && !stream->paused;
    }
    report_take_unsent(&job->report, stream);
    stream_begin(&job->ingest);
    stream_set_learning(&job->ingest, request->learn);
    resolved_read_stream(&task->resolved, stream);
    mutes_set(&stream->ignored, request->ignore);
    stream->used = task->now;
    if (!job->change.transient) {
        stream->stored = true;
        stream->stored_use = task->now;
    }
    if (request->learn)
        resolved_write((struct resolved){labelled_text(task), .stream = resumed ? stream : NULL},
                       &job->resolved);
    if (has_tokens(job))
        stream_flush(&job->ingest);
    captions_give(&job->captions, &job->symbols, 0, &job->ingest);
    job->decoded = job->report.sink.decoded.states.count;
}

static const struct token *labels_at(const struct observation *job, size_t at)
{
    return job->labels.tokens.count ? job->labels.tokens.items + at : NULL;
}

// Feeds the next `count` tokens, and passes the empty runs after them.
static void feed_runs(struct observation *job, size_t count)
{
    for (size_t at = job->applied, stop = at + count; job->next_run < job->runs.count;) {
        struct keyed_run *run = &job->runs.items[job->next_run];
        size_t taken = MIN(run->size, stop - at);
        if (taken)
            stream_feed_key(&job->ingest, run->key, job->symbols.tokens.items + at, taken,
                            labels_at(job, at));
        at += taken;
        run->size -= taken;
        if (run->size)
            return;
        size_t decoded = job->report.sink.decoded.states.count;
        pack_uint(list_item(&job->report.settled), decoded - job->decoded);
        job->decoded = decoded;
        job->next_run++;
    }
}

static void apply_slice(struct task *task)
{
    struct observation *job = task->job;
    size_t count = MIN(job->slice, job->size - job->applied);
    if (!task->slices)
        prepare_stream(task, job);
    if (task->request.keys)
        feed_runs(job, count);
    else if (has_tokens(job))
        stream_feed_tokens(&job->ingest, job->symbols.tokens.items + job->applied, count,
                           labels_at(job, job->applied));
    else
        stream_feed_text(&job->ingest, span_slice(task->request.text, job->applied, count));
    job->applied += count;
    if (job->applied == job->size)
        finish_input(task, job);
    else // or the end would have all the keys of a log to count
        stream_account(job->ingest.stream);
}

static task_step_fn begin_slice;

// A slice is recorded after it is applied, when what it resolved is known. No other step on the
// model, and no snapshot, can have come in between.
static enum task_state end_slice(struct task *task)
{
    struct observation *job = task->job;
    job->change.resolved = bytes_span(&job->resolved.bytes);
    if (task->request.learn) // alerts on the stream's unlearned input came before its own
        report_record_numbers(&job->report);
    if (task->slices++)
        journal_slice(task);
    else
        journal_record(task, job->change);
    if (job->erased)
        journal_note_erased(task);
    report_publish(&job->report);
    if (job->applied == job->size)
        return TASK_DONE;
    task_unlock(task);
    task->step = begin_slice;
    return TASK_AGAIN;
}

static enum task_state run_slice(struct task *task)
{
    const struct observation *job = task->job;
    double work = peak_work(task, job->ingest.stream);
    if (work <= SLICE_WORK)
        task_unlock(task);
    else if (!task_lock(task, work))
        return TASK_BLOCKED;
    return task_compute(task, work, apply_slice, end_slice);
}

static enum task_state begin_slice(struct task *task)
{
    return should_fade_between_slices(task) ? fade_then(task, run_slice) : run_slice(task);
}

enum task_state observation_begin(struct task *task, struct stream *stream)
{
    struct observation *job = task->job;
    if (!stream)
        stream = stream_new(task->model, task->request.stream);
    if (task->request.learn && job->size > job->slice && !task->replayed && !task->ticket)
        task->ticket = ++task->engine->serials;
    job->ingest = report_begin(&job->report, task, stream);
    job->ingest.options.predictor = job->predictor;
    job->producer = producer_advance(task);
    if (job->producer)
        job->producer->busy = true;
    stream->busy = true;
    task->save_position = save_position;
    task_begin_observing(task);
    if (!job->applied)
        return run_slice(task); // which was admitted, and so is not blocked
    // The snapshot has the slices so far, and the journal has the marks of the rest.
    resolved_read_stream(&task->resolved, stream);
    captions_give(&job->captions, &job->symbols, job->applied, &job->ingest);
    task_unlock(task);
    task->slices = 1;
    task->step = begin_slice;
    return TASK_AGAIN;
}
