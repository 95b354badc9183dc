#include "daemon/engine/ops/reading.h"
#include "daemon/engine/report.h"
#include "daemon/math/hmm/forecast.h"

enum { DRAWS_PER_SLICE = 1024, SAMPLES_PER_SLICE = 16384 };

struct generation {
    struct reading prompt;
    enum using using;
    struct rng rng;
    struct context context;
    double *belief; // under `hmm`, before the first draw
    // Numbers may change between slices, so what was drawn is kept as text, end to end.
    byte_array text;
    ARRAY(uint32_t) sizes;
    state_array states;
    bool ended;
};

static void end_generation(struct task *task)
{
    struct generation *job = task->job;
    corpus_free(&job->prompt.corpus);
    free(job->belief);
    ARRAY_FREE(job->text);
    ARRAY_FREE(job->sizes);
    ARRAY_FREE(job->states);
}

static void keep_symbol(struct generation *job, struct span symbol)
{
    if (job->text.count > MAX_GENERATED_BYTES)
        return;
    bytes_append(&job->text, symbol);
    ARRAY_PUSH(job->sizes, (uint32_t)symbol.size);
}

static void draw_from_counts(struct task *task, struct generation *job, size_t wanted)
{
    struct model *model = task->model;
    for (size_t i = 0; i < MIN(wanted, DRAWS_PER_SLICE) && !job->ended; i++) {
        symbol_id id =
            estimator_of(job->using)
                ->draw(model->counts, &job->context, task->request.temperature, &job->rng);
        job->ended = id == SYMBOL_END;
        context_push(&job->context, &id, 1);
        if (!job->ended)
            keep_symbol(job, vocab_text(model->vocab, id));
    }
}

static void draw_from_hmm(struct task *task, struct generation *job, size_t wanted)
{
    struct hidden *hidden = &task->model->hidden;
    if (job->states.count) {
        free(job->belief);
        job->belief = mem_new(hidden_state_count(hidden), sizeof(double));
        job->belief[job->states.items[job->states.count - 1]] = 1;
    }
    wanted = MIN(wanted, SAMPLES_PER_SLICE);
    symbol_id *ids = mem_new(wanted, sizeof *ids);
    ARRAY_RESERVE(job->states, wanted);
    size_t drawn = hmm_sample(hidden_table(hidden), job->belief, task->request.temperature,
                              &job->rng, wanted, ids, job->states.items + job->states.count);
    job->states.count += drawn;
    job->ended = drawn < wanted;
    for (size_t i = 0; i < drawn; i++)
        keep_symbol(job, vocab_text(hidden_symbols(hidden), ids[i]));
    free(ids);
}

static void pack_symbols(struct task *task)
{
    const struct generation *job = task->job;
    const struct corpus *prompt = &job->prompt.corpus;
    ARRAY(struct span) all = {0};
    ARRAY_EACH (id, prompt->ids)
        ARRAY_PUSH(all, vocab_text(prompt->symbols, *id));
    pack_array(REPLY(task, "symbols"), job->sizes.count);
    const char *next = job->text.items;
    ARRAY_EACH (size, job->sizes) {
        pack_symbol(&task->packer, (struct span){next, *size});
        if (task->request.join)
            ARRAY_PUSH(all, (struct span){next, *size});
        next += *size;
    }
    if (task->request.join) {
        byte_array joined = {0};
        symbols_join(job->prompt.rules.kind, all.items, all.count, &joined);
        pack_symbol(REPLY(task, "text"), bytes_span(&joined));
        ARRAY_FREE(joined);
    }
    ARRAY_FREE(all);
}

static enum task_state draw(struct task *task)
{
    struct generation *job = task->job;
    size_t length = (size_t)task->request.length;
    (job->using == USING_HMM ? draw_from_hmm : draw_from_counts)(task, job,
                                                                 length - job->sizes.count);
    if (job->text.count > MAX_GENERATED_BYTES)
        return REFUSE(task, TOO_LARGE, "the symbols pass %d bytes: ask for a smaller `length`",
                      MAX_GENERATED_BYTES);
    if (!job->ended && job->sizes.count < length)
        return TASK_AGAIN;
    pack_bool(REPLY(task, "ended"), job->ended);
    if (job->using == USING_HMM)
        pack_states(REPLY(task, "states"), hidden_states(&task->model->hidden), job->states.items,
                    job->states.count);
    return task_compute(task, (double)job->sizes.count * 64, pack_symbols, NULL);
}

// The whole prompt is kept for `join`, and its last sequence is the context.
static enum task_state take_prompt(struct task *task)
{
    struct generation *job = task->job;
    const struct corpus *prompt = &job->prompt.corpus;
    struct corpus last = corpus_last(prompt);
    if (job->using == USING_HMM)
        job->belief = task_belief(task, &last);
    else
        job->context = corpus_context(&last, task->model);
    return task_then(task, draw);
}

enum task_state op_generate(struct task *task)
{
    const struct request *request = &task->request;
    struct generation *job = task_job(task, sizeof *job, end_generation);
    if (!task_using(task, &job->using))
        return TASK_DONE;
    job->rng.state = GIVEN(request, seed) ? (uint64_t)request->seed
                                          : (uint64_t)task->now * 1000003 +
                                                ++task->engine->serials + (uintptr_t)task;
    job->prompt = reading_of_context(task, job->using == USING_HMM);
    return reading_then(task, take_prompt);
}
