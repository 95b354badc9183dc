#include "daemon/engine/follow.h"
#include "daemon/engine/ops/feed.h"
#include "daemon/engine/ops/observe/observation.h"
#include "daemon/engine/ops/observe/room.h"
#include "daemon/engine/ops/predict.h"
#include "daemon/engine/state/producer.h"

void observation_end(struct task *task)
{
    struct observation *job = task->job;
    struct stream *stream = job->intake.stream;
    if (stream) {
        stream->busy = false;
        stream->model->feeders--;
        task->engine->unrest--;
        if (stream->number == STREAM_UNNAMED)
            stream_free(stream);
        else
            stream_account(stream);
        engine_account(task->engine, job->intake.model);
    }
    if (job->producer)
        job->producer->busy = false;
    report_free(&job->intake.report);
    token_list_free(&job->symbols);
    token_list_free(&job->labels);
    corpus_free(&job->states);
}

static enum task_state finish(struct task *task, struct observation *job)
{
    const struct request *request = &task->request;
    struct stream *stream = job->intake.stream;
    if (closes_sequence(request) || request->flush)
        intake_flush(&job->intake);
    if (closes_sequence(request))
        intake_close(&job->intake, true);
    if (task->replayed && stream->paused)
        stream_blank(stream);
    if (task->replayed)
        return TASK_DONE;
    report_pack(&job->intake.report, request, stream, &task->reply);
    reply_alerts(task, &job->intake.report);
    if (GIVEN(request, predict))
        predict_stream(task, stream, job->intake.using, (size_t)request->predict);
    if (job->journalled)
        task->durability = request->sync ? DURABILITY_SYNCED : DURABILITY_WRITTEN;
    return TASK_DONE;
}

static enum task_state apply_slice(struct task *task)
{
    struct observation *job = task->job;
    size_t count = MIN(job->slice, job->size - job->applied);
    if (task->slices)
        fade_between_slices(task);
    if (task->slices++ && task->ticket)
        journal_slice(task);
    if (has_tokens(job))
        intake_tokens(&job->intake, job->symbols.tokens.items + job->applied, count,
                      job->labels.tokens.count ? job->labels.tokens.items + job->applied : NULL);
    else
        intake_text(&job->intake, span_slice(task->request.text, job->applied, count));
    job->applied += count;
    return job->applied < job->size ? TASK_AGAIN : finish(task, job);
}

// What the stream held is learned, and learning stops there. Its context goes on in memory.
static void pause_stream(struct intake *intake)
{
    struct sequence *sequence = &intake->stream->sequence;
    intake_flush(intake);
    if (intake->stream->log || sequence->watched)
        intake_close(intake, false);
    model_cut(intake->model, &sequence->cursor);
    sequence->tag_plus_one = 0;
}

// Nothing that came during the pause may stay, since the stream is stored again from here on.
static void resume_stream(struct intake *intake)
{
    intake_flush(intake);
    intake_close(intake, false);
}

static void prepare_stream(struct task *task, struct observation *job)
{
    const struct request *request = &task->request;
    struct intake *intake = &job->intake;
    struct stream *stream = intake->stream;
    if (GIVEN(request, stream) && !stream->begun)
        pack_bool(REPLY(task, "opened"), true);
    if (request->erase && stream->tokenizer)
        pack_uint(REPLY(task, "erased"),
                  tokenizer_erase(stream->tokenizer, (size_t)request->erase));
    if (request->decode && !stream->log)
        follow_begin(intake, &stream->sequence);
    if (stream->begun && intake->learn != request->learn)
        (request->learn ? resume_stream : pause_stream)(intake);
    intake->learn = request->learn;
    stream->paused = !request->learn;
    stream->begun = true;
    stream->used = task->now;
    if (has_tokens(job))
        intake_flush(intake);
}

// For input that is not learned, the journal gets the request's other effects alone.
static void journal_without_input(struct task *task, const struct stream *stream)
{
    const struct request *request = &task->request;
    struct packer packer = {0};
    struct map map = frame_begin(&packer, OP_observe, request->model);
    pack_bool(map_key(&map, "learn"), false);
    if (stream) {
        pack_symbol(map_key(&map, "stream"), request->stream);
        pack_int(map_key(&map, "erase"), stream->paused ? 0 : request->erase);
    }
    if (GIVEN(request, producer)) {
        pack_symbol(map_key(&map, "producer"), request->producer);
        pack_int(map_key(&map, "seq"), request->seq);
    }
    if (GIVEN(request, checkpoint))
        pack_bytes(map_key(&map, "checkpoint"), request->checkpoint);
    journal_request(task, packer_span(&packer));
    packer_free(&packer);
}

enum task_state observation_begin(struct task *task, struct stream *stream)
{
    struct observation *job = task->job;
    const struct request *request = &task->request;
    if (job->journalled && request->learn && job->size > job->slice && !task->replayed)
        task->ticket = ++task->engine->serials;
    if (job->journalled && request->learn)
        journal_request(task, task->frame);
    else if (job->journalled)
        journal_without_input(task, stream);
    if (!stream)
        stream = stream_new(task->model, request->stream);
    enum using using = job->intake.using;
    job->intake = intake_of(task, stream, !stream->paused);
    job->intake.using = using;
    job->producer = producer_advance(task->model, request, task->now);
    if (job->producer)
        job->producer->busy = true;
    stream->busy = true;
    task->model->feeders++;
    task->engine->unrest++;
    prepare_stream(task, job);
    task->step = apply_slice;
    return apply_slice(task);
}
