// `forget` is never journalled, since the record would hold the secret. Its reply waits for a
// snapshot instead, which also removes the older files.
#include <math.h>

#include "daemon/engine/intake.h"
#include "daemon/engine/ops/reading.h"
#include "daemon/engine/watch/log_source.h"

// A stretch of the input.
struct run {
    size_t start, length;
};

struct erasure {
    struct reading input;
    symbol_id *ids; // the model's number for each distinct symbol
    ARRAY(struct run) runs;
};

static void end_erasure(struct task *task)
{
    struct erasure *job = task->job;
    corpus_free(&job->input.corpus);
    free(job->ids);
    ARRAY_FREE(job->runs);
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

// A run is a sequence of the input, and under `chars` a line of its text.
static void find_runs(struct erasure *job, enum tokens kind)
{
    const struct corpus *corpus = &job->input.corpus;
    symbol_id line_end = kind == TOKENS_CHARS && !job->input.array
                             ? vocab_find(corpus->symbols, span_of("\n"))
                             : SYMBOL_UNKNOWN;
    ARRAY_EACH (end, corpus->ends) {
        for (size_t at = end == corpus->ends.items ? 0 : end[-1]; at < *end; at++) {
            struct run run = {at, 0};
            for (; at < *end && corpus->ids.items[at] != line_end; at++)
                run.length++;
            if (run.length)
                ARRAY_PUSH(job->runs, run);
        }
    }
}

// Each run takes its own passes over the counts, but all single symbols share theirs.
static bool check_work(struct task *task, const struct erasure *job)
{
    double long_runs = 0, ngrams = (double)counts_ngrams(task->model->counts);
    ARRAY_EACH (run, job->runs)
        long_runs += run->length > 1;
    double most = floor(MAX_FORGET_VISITS / (ngrams + 100)) + 1;
    return long_runs <= most ||
           FAIL(&task->status, TOO_LARGE,
                "the input has %.0f runs of several symbols, and a model of this size forgets %.0f "
                "at a time: send fewer",
                long_runs, most);
}

static void forget_runs(struct model *model, const struct erasure *job)
{
    id_array ids = {0}, singles = {0};
    ARRAY_EACH (run, job->runs) {
        id_array *into = run->length > 1 ? &ids : &singles;
        ids.count = 0;
        for (size_t at = run->start; at < run->start + run->length; at++)
            ARRAY_PUSH(*into, job->ids[job->input.corpus.ids.items[at]]);
        counts_forget(model->counts, ids.items, ids.count);
    }
    counts_forget_each(model->counts, singles.items, singles.count);
    ARRAY_FREE(ids);
    ARRAY_FREE(singles);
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
    if (!task_own(task))
        return TASK_BLOCKED;
    task->model->forgets++;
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

static enum task_state plan(struct task *task)
{
    struct erasure *job = task->job;
    if (!job->input.corpus.ids.count)
        return REFUSE(task, BAD_REQUEST, "there is nothing to forget: the input has no symbols");
    corpus_end(&job->input.corpus);
    find_runs(job, model_tokens(task->model));
    return check_work(task, job) ? task_then(task, forget) : TASK_DONE;
}

enum task_state op_forget(struct task *task)
{
    struct erasure *job = task_job(task, sizeof *job, end_erasure);
    if (!check_input(task, true))
        return TASK_DONE;
    job->input = reading_of_input(task, false);
    return reading_then(task, plan);
}
