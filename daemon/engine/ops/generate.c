#include "daemon/engine/ops/reading.h"
#include "daemon/engine/state_codec.h"
#include "daemon/engine/value_codec.h"

// For a symbol of usual length, or a number, which is held as it is drawn, packed and joined.
enum { BYTES_PER_DRAW = 64, BYTES_PER_NUMBER = 24, BYTES_PER_JOINED_NUMBER = 72 };

struct generation {
    struct reading prompt;
    struct conditioning conditioning;
    struct draws draws;
};

static void end_generation(struct task *task)
{
    struct generation *job = task->job;
    reading_free(&job->prompt);
    conditioning_free(&job->conditioning);
    draws_free(&job->draws);
}

static void pack_by_alphabet(struct task *task, const struct span *symbols, size_t count)
{
    struct vocab *alphabet = vocab_new();
    symbol_id *ids = mem_new(count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = vocab_add(alphabet, symbols[i]);
    pack_packed(REPLY(task, "symbols"), (struct packed){PACKED_UINT32, (char *)ids, count, 1});
    pack_names(REPLY(task, "alphabet"), alphabet);
    free(ids);
    vocab_free(alphabet);
}

static void pack_symbols(struct task *task)
{
    const struct generation *job = task->job;
    const struct corpus *prompt = &job->prompt.corpus;
    size_t count = job->draws.sizes.count, total = prompt->ids.count + count;
    struct span *all = mem_new(total, sizeof *all), *drawn = all + prompt->ids.count;
    for (size_t i = 0; i < prompt->ids.count; i++)
        all[i] = vocab_text(prompt->symbols, prompt->ids.items[i]);
    for (size_t i = 0, at = 0; i < count; at += drawn[i++].size)
        drawn[i] = (struct span){job->draws.text.items + at, job->draws.sizes.items[i]};
    if (task->request.packed)
        pack_by_alphabet(task, drawn, count);
    else
        pack_array(REPLY(task, "symbols"), count);
    for (size_t i = 0; !task->request.packed && i < count; i++)
        pack_symbol(&task->packer, drawn[i]);
    if (task->request.join) {
        byte_array joined = {0};
        symbols_join(job->prompt.rules.kind, all, total, &joined);
        pack_symbol(REPLY(task, "text"), bytes_span(&joined));
        ARRAY_FREE(joined);
    }
    free(all);
}

static void join_vectors(struct span numbers, size_t width, byte_array *text)
{
    struct vector vector;
    for (size_t at = 0; at < numbers.size; at += width * sizeof(double)) {
        vector_of(span_slice(numbers, at, width * sizeof(double)), &vector);
        vector_print(&vector, text);
        ARRAY_PUSH(*text, '\n');
    }
}

static void pack_values(struct task *task)
{
    const struct generation *job = task->job;
    const double_array *prompt = &job->prompt.corpus.values;
    struct span drawn = bytes_span(&job->draws.text);
    size_t width = job->prompt.rules.format.width, size = width * sizeof(double);
    struct vector vector;
    if (task->request.packed)
        pack_packed(REPLY(task, "values"),
                    (struct packed){PACKED_REALS, drawn.data, drawn.size / sizeof(double),
                                    (uint32_t)width});
    else
        pack_array(REPLY(task, "values"), job->draws.sizes.count);
    for (size_t i = 0; !task->request.packed && i < job->draws.sizes.count; i++) {
        vector_of(span_slice(drawn, i * size, size), &vector);
        pack_vector(&task->packer, &vector);
    }
    if (!task->request.join)
        return;
    byte_array joined = {0};
    join_vectors((struct span){(char *)prompt->items, prompt->count * sizeof(double)}, width,
                 &joined);
    join_vectors(drawn, width, &joined);
    pack_symbol(REPLY(task, "text"), bytes_span(&joined));
    ARRAY_FREE(joined);
}

static void draw_slice(struct task *task)
{
    struct generation *job = task->job;
    job->conditioning.predictor->draw(&job->conditioning, &job->draws,
                                      (size_t)task->request.length - job->draws.sizes.count);
}

static task_step_fn go_on;

// At another temperature than 1, or from an HMM, a draw may visit every symbol.
static enum task_state draw(struct task *task)
{
    const struct predictor *predictor = ((struct generation *)task->job)->conditioning.predictor;
    double symbols = (double)task->entry->figures.vocabulary;
    bool scans = predictor->hidden_states || task->request.temperature != 1;
    double work = scans ? symbols * (double)MIN(task->request.length, 16384) : symbols;
    return task_run_exclusively(task, work + task_query_work(task, predictor, 0), draw_slice,
                                go_on);
}

static enum task_state go_on(struct task *task)
{
    struct generation *job = task->job;
    const struct predictor *predictor = job->conditioning.predictor;
    struct draws *draws = &job->draws;
    size_t length = (size_t)task->request.length;
    if (draws->text.count > MAX_GENERATED_BYTES)
        return REFUSE(task, TOO_LARGE, "the symbols pass %d bytes: ask for a smaller `length`",
                      MAX_GENERATED_BYTES);
    if (!draws->ended && draws->sizes.count < length) {
        task->step = draw;
        return TASK_AGAIN;
    }
    pack_bool(REPLY(task, "ended"), draws->ended);
    if (predictor->hidden_states)
        pack_path(REPLY(task, "states"), task->request.packed, hidden_states(task->model->hidden),
                  draws->states.items, draws->states.count);
    if (predictor->hidden_states && task->request.packed)
        pack_names(REPLY(task, "columns"), hidden_states(task->model->hidden));
    if (model_format(task->model).family)
        return task_compute(task, (double)draws->text.count * 128, pack_values, NULL);
    return task_compute(task, (double)draws->sizes.count * 64, pack_symbols, NULL);
}

// The whole prompt is kept for `join`, and its last sequence is the context.
static void follow_prompt(struct task *task)
{
    struct generation *job = task->job;
    conditioning_after_corpus(&job->conditioning, &job->prompt.corpus, &task->status);
}

static enum task_state take_prompt(struct task *task)
{
    const struct generation *job = task->job;
    const struct predictor *predictor = job->conditioning.predictor;
    size_t each =
        BYTES_PER_DRAW + (size_t)model_format(task->model).width *
                             (task->request.join ? BYTES_PER_JOINED_NUMBER : BYTES_PER_NUMBER);
    if (!task_reserve_query(task, predictor, 0) ||
        !task_reserve_scratch(task, (size_t)task->request.length * each))
        return TASK_DONE;
    double work = predictor->seek ? task_context_work(task, &job->prompt.corpus) : 0;
    return task_run_exclusively(task, work, follow_prompt, draw);
}

enum task_state op_generate(struct task *task)
{
    const struct request *request = &task->request;
    const struct predictor *predictor = task_predictor(task);
    struct generation *job = task_job(task, sizeof *job, end_generation);
    if (!check_predictor(task, predictor) || !check_can_draw(task))
        return TASK_DONE;
    job->conditioning = task_conditioning(task, predictor);
    job->draws.temperature = request->temperature;
    job->draws.rng.state = GIVEN(request, seed) ? (uint64_t)request->seed
                                                : (uint64_t)task->now * 1000003 +
                                                      ++task->engine->serials + (uintptr_t)task;
    job->prompt = reading_of_context(task, predictor->hidden_states);
    return reading_then(task, take_prompt);
}
