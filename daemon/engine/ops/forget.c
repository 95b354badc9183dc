// `forget` is never journalled, since the record would hold the secret. Its reply waits for a
// snapshot instead, which also removes the older files.
#include <math.h>

#include "intake.h"
#include "ops/reading.h"
#include "watch/log_source.h"

struct erasure {
    struct reading input;
    symbol_id *ids; // the model's number for each distinct symbol
};

static void end_erasure(struct task *task)
{
    struct erasure *job = task->job;
    corpus_free(&job->input.corpus);
    free(job->ids);
}

static bool contains(struct span text, struct span part)
{
    return text.size && part.size && memmem(text.data, text.size, part.data, part.size);
}

static bool touches(const struct corpus *secret, struct span held)
{
    for (symbol_id id = 0; id < corpus_distinct(secret); id++) {
        struct span symbol = vocab_text(secret->symbols, id);
        if (contains(held, symbol) || (held.size && span_starts_with(symbol, held)))
            return true;
    }
    return false;
}

// A held character is learned, and so forgotten with its run or kept. Other text is dropped.
static void clear_held_text(struct task *task, struct stream *stream, const struct corpus *secret)
{
    const struct request quiet = {0};
    struct intake intake = {.model = task->model,
                            .stream = stream,
                            .request = &quiet,
                            .now = task->now,
                            .learn = !stream->paused};
    if (stream->log) {
        log_source_forget(stream->log, task->request.text);
        for (symbol_id id = 0; id < corpus_distinct(secret); id++)
            log_source_forget(stream->log, vocab_text(secret->symbols, id));
    } else if (touches(secret, tokenizer_held(stream->tokenizer))) {
        if (model_tokens(task->model) == TOKENS_CHARS)
            intake_flush(&intake);
        tokenizer_erase(stream->tokenizer, SIZE_MAX);
    }
    stream_account(stream);
    report_free(&intake.report);
}

static void forget_runs(struct model *model, const struct erasure *job)
{
    const struct corpus *corpus = &job->input.corpus;
    symbol_id line_end = model_tokens(model) == TOKENS_CHARS && !job->input.array
                             ? vocab_find(corpus->symbols, span_of("\n"))
                             : SYMBOL_UNKNOWN;
    id_array run = {0};
    for (size_t at = 0, sequence = 0; at < corpus->ids.count; at++) {
        bool stops = corpus->ids.items[at] == line_end;
        if (!stops)
            ARRAY_PUSH(run, job->ids[corpus->ids.items[at]]);
        if (at + 1 == corpus->ends.items[sequence]) {
            stops = true;
            sequence++;
        }
        if (stops && run.count) {
            counts_forget(model->counts, run.items, run.count);
            run.count = 0;
        }
    }
    ARRAY_FREE(run);
}

// Buffers lose every symbol of the secret; the model loses those that have no count left.
static void purge(struct task *task)
{
    const struct erasure *job = task->job;
    struct model *model = task->model;
    uint32_t distinct = corpus_distinct(&job->input.corpus);
    symbol_id *to = model_identity_map(model);
    struct symbol_map map = {to, vocab_limit(model->vocab)};
    forget_runs(model, job);
    for (uint32_t i = 0; i < distinct; i++)
        if (job->ids[i] != SYMBOL_UNKNOWN)
            to[job->ids[i]] = SYMBOL_UNKNOWN;
    model_prune_buffers(model, map);
    for (uint32_t i = 0; i < distinct; i++) {
        if (counts_of(model->counts, job->ids[i]))
            to[job->ids[i]] = job->ids[i];
        else if (model->hidden.tagger)
            tagger_forget(model->hidden.tagger, vocab_text(job->input.corpus.symbols, i));
    }
    model_remove_symbols(model, map);
    free(to);
}

static enum task_state forget(struct task *task)
{
    struct erasure *job = task->job;
    struct corpus *corpus = &job->input.corpus;
    if (!corpus->ids.count)
        return REFUSE(task, BAD_REQUEST, "there is nothing to forget: the input has no symbols");
    if (!task_own(task))
        return TASK_BLOCKED;
    task->model->forgets++;
    corpus_end(corpus);
    struct stream *stream;
    LIST_FOREACH (stream, &task->model->all_streams, link)
        clear_held_text(task, stream, corpus);
    job->ids = corpus_find_in(corpus, task->model->vocab);
    bool found = true;
    for (symbol_id id = 0; id < corpus_distinct(corpus); id++)
        found &= job->ids[id] != SYMBOL_UNKNOWN ||
                 span_equal(vocab_text(corpus->symbols, id), span_of("\n"));
    pack_bool(REPLY(task, "found"), found);
    if (task->model->settings.persist)
        task->durability = DURABILITY_PURGED;
    return task_compute(task, INFINITY, purge, NULL);
}

enum task_state op_forget(struct task *task)
{
    struct erasure *job = task_job(task, sizeof *job, end_erasure);
    if (!check_input(task, true))
        return TASK_DONE;
    job->input = reading_of_input(task, false);
    return reading_then(task, forget);
}
