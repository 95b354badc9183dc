#include "daemon/engine/ops/reading.h"

#include "daemon/model/keyed_corpus.h"
#include "daemon/model/predictor/predictors.h"

enum { WORK_PER_ITEM = 64, WORK_PER_BYTE = 16 };
enum { BYTES_PER_SEQUENCE = 48 }; // its end, and its `log_probs` as they are found and packed

bool check_input(struct task *task, bool required)
{
    struct request *request = &task->request;
    bool numeric = model_format(task->model).family;
    int given = GIVEN(request, symbols) + GIVEN(request, values) + GIVEN(request, text);
    if (request->values && !numeric)
        return FAIL(&task->status, BAD_REQUEST,
                    "`values` need a model whose `tokens` is `numbers`");
    if (request->values)
        request->symbols = request->values;
    return (given <= 1 && given >= required) ||
           FAIL(&task->status, BAD_REQUEST, "give the input as either `%s` or `text`",
                numeric ? "values" : "symbols");
}

bool check_has_symbols(struct task *task)
{
    return !model_format(task->model).family ||
           FAIL(&task->status, BAD_REQUEST, "this needs symbols, and the model is one of numbers");
}

bool check_can_draw(struct task *task)
{
    return !model_format(task->model).family ||
           hidden_check_learned(task->model->hidden, &task->status);
}

struct array_rules task_rules(const struct task *task, const char *field, bool missing)
{
    return (struct array_rules){model_tokens(task->model), task->request.values ? "values" : field,
                                missing, .format = model_format(task->model)};
}

struct reading reading_of_input(const struct task *task, bool missing)
{
    return (struct reading){.array = task->request.symbols,
                            .text = task->request.text,
                            .rules = task_rules(task, "symbols", missing)};
}

struct reading reading_of_context(const struct task *task, bool missing)
{
    struct reading reading = {.rules = task_rules(task, "context", missing)};
    if (task->request.context && !object_span(task->request.context, &reading.text))
        reading.array = task->request.context;
    return reading;
}

static void read_array(struct task *task)
{
    struct reading *reading = task->job;
    array_to_corpus(reading->rules, reading->array, &reading->cache, &reading->corpus,
                    &task->status);
}

static void read_text(struct task *task)
{
    struct reading *reading = task->job;
    const struct source_ops *source = reading->source;
    if (!source->check(reading->input, 0, reading->text, !reading->prefix, &task->status))
        return;
    if (reading->by_key && source->keyed)
        keyed_corpus_read(source, reading->input, reading->text, &reading->corpus);
    else
        source_read(source, reading->input, reading->text, &reading->corpus, reading->prefix);
}

bool task_reserve_rows(struct task *task, const msgpack_object *arrays, size_t count)
{
    size_t rows = 0, width = model_format(task->model).width;
    for (size_t i = 0; width > 1 && i < count; i++)
        rows += arrays[i].type == MSGPACK_OBJECT_ARRAY ? arrays[i].via.array.size : 0;
    return task_reserve_scratch(task, rows * width * sizeof(double));
}

enum task_state reading_then(struct task *task, task_step_fn *next)
{
    struct reading *reading = task->job;
    size_t item_bytes = sizeof(symbol_id) + (reading->rules.format.family ? sizeof(double) : 0);
    size_t items = array_packed_size(reading->array) + reading->text.size;
    if (!task_reserve_scratch(task, items * item_bytes) ||
        (reading->array && !task_reserve_rows(task, reading->array, 1)))
        return TASK_DONE;
    if (reading->array)
        return task_compute(task, (double)array_size(reading->array) * WORK_PER_ITEM, read_array,
                            next);
    if (!reading->text.size)
        return task_then(task, next);
    reading->source = task->model->source.ops;
    reading->input = reading->source->open(task->model->source.state);
    double cost = (double)reading->text.size * WORK_PER_BYTE;
    return (reading->source->uses_model ? task_run_exclusively : task_compute)(task, cost,
                                                                               read_text, next);
}

static void cut_by_lengths(struct task *task)
{
    struct corpus *corpus = &((struct reading *)task->job)->corpus;
    struct items lengths = object_items(task->request.lengths);
    size_t sum = 0;
    for (size_t i = 0; i < lengths.count; i++) {
        msgpack_object length = items_at(&lengths, i);
        if (length.type != MSGPACK_OBJECT_POSITIVE_INTEGER || !length.via.u64 ||
            length.via.u64 > UINT32_MAX) {
            status_set(&task->status, STATUS_BAD_REQUEST,
                       "`lengths`, item %zu: not a count of symbols, from 1", i);
            return;
        }
        sum += length.via.u64;
        ARRAY_PUSH(corpus->ends, sum);
    }
    if (sum != corpus->ids.count)
        status_set(&task->status, STATUS_BAD_REQUEST,
                   "there are %zu symbols, but `lengths` accounts for %zu", corpus->ids.count, sum);
}

static enum task_state cut(struct task *task)
{
    struct reading *reading = task->job;
    reading->corpus.ends.count = 0;
    if (!task->request.lengths) {
        corpus_end(&reading->corpus);
        return task_then(task, reading->after_cutting);
    }
    size_t count = array_size(task->request.lengths);
    if (!task_reserve_scratch(task, count * BYTES_PER_SEQUENCE))
        return TASK_DONE;
    return task_compute(task, (double)count * WORK_PER_ITEM, cut_by_lengths,
                        reading->after_cutting);
}

enum task_state reading_sequences_then(struct task *task, task_step_fn *next)
{
    ((struct reading *)task->job)->after_cutting = next;
    return reading_then(task, cut);
}

void reading_free(struct reading *reading)
{
    if (reading->input)
        reading->source->close(reading->input);
    corpus_free(&reading->corpus);
    array_cache_free(&reading->cache);
}

void pack_log_probs(struct task *task, double_array log_probs)
{
    pack_real(REPLY(task, "log_prob"), log_sum(log_probs.items, log_probs.count));
    if (task->request.lengths)
        pack_series(REPLY(task, "log_probs"), task->request.packed, log_probs.items,
                    log_probs.count);
}

const struct predictor *task_predictor(const struct task *task)
{
    return GIVEN(&task->request, using) ? predictor_for((enum using)task->request.using)
                                        : predictor_default(task->model);
}

bool check_predictor(struct task *task, const struct predictor *predictor)
{
    return !predictor->check || predictor->check(task->model, &task->status);
}

bool task_skips_unknown(const struct task *task)
{
    return task->request.skip_unknown || task->model->settings.skip_unknown;
}

struct conditioning task_conditioning(const struct task *task, const struct predictor *predictor)
{
    return (struct conditioning){task->model, predictor, .skip_unknown = task_skips_unknown(task),
                                 .loose = task->request.loose};
}

double task_query_work(const struct task *task, const struct predictor *predictor, size_t k)
{
    enum { WORK_PER_EMISSION = 16 };
    double results = (double)MIN(k, task->entry->figures.vocabulary);
    double table = predictor->hidden_states ? (double)hidden_table_size(task->model->hidden) : 0;
    return results * WORK_PER_RESULT + table * WORK_PER_EMISSION;
}

bool task_reserve_query(struct task *task, const struct predictor *predictor, size_t k)
{
    enum { BYTES_PER_RESULT = 160 };
    size_t table = predictor->hidden_states ? hidden_table_growth(task->model->hidden) : 0;
    return task_reserve_scratch(task,
                                table + MIN(k, vocab_count(task->model->vocab)) * BYTES_PER_RESULT);
}

bool task_reserve_hmm_copy(struct task *task)
{
    const struct hidden *hidden = task->model->hidden;
    return task_reserve_scratch(task, hidden_table_growth(hidden) +
                                          hidden_table_size(hidden) * sizeof(double) +
                                          vocab_bytes(hidden_symbols(hidden)));
}

double task_lookup_work(const struct task *task, const struct corpus *corpus)
{
    enum {
        WORK_PER_SYMBOL = 1000,
        WORK_PER_STATE = 32,
        WORK_PER_PLACE = 2,
        WORK_PER_TRANSITION = 32
    };
    double states = hidden_state_count(task->model->hidden);
    return corpus_distinct(corpus) * (WORK_PER_SYMBOL + states * WORK_PER_STATE) +
           (double)corpus->ids.count * WORK_PER_PLACE + states * states * WORK_PER_TRANSITION;
}

double task_context_work(const struct task *task, const struct corpus *corpus)
{
    return task_lookup_work(task, corpus) + hmm_input_cost(task->model->hidden, corpus, 1, 0).work;
}
