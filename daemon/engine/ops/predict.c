#include "daemon/engine/ops/predict.h"

#include <math.h>

#include "daemon/engine/hmm_codec.h"
#include "daemon/engine/ops/reading.h"
#include "daemon/engine/value_codec.h"
#include "daemon/math/hmm/forecast.h"
#include "daemon/model/open_keys.h"
#include "daemon/model/predictor/predictors.h"

// A multiplication in a sparse matrix costs about this many in a dense one.
enum { SPARSE_WORK = 16 };

// Frees the ranking.
static void pack_ranking(struct task *task, struct ranking *ranking, const struct vocab *names)
{
    ranking_sort(ranking);
    pack_array(REPLY(task, "predictions"), ranking->best.count);
    ARRAY_EACH (ranked, ranking->best) {
        pack_map(&task->packer, 2);
        pack_string(&task->packer, "symbol");
        pack_symbol(&task->packer, vocab_text(names, ranked->id));
        pack_string(&task->packer, "p");
        pack_real(&task->packer, ranked->p);
    }
    pack_real(REPLY(task, "end"), ranking->end);
    pack_real(REPLY(task, "unknown"), ranking->unknown);
    ARRAY_FREE(ranking->best);
}

// They are nil while the HMM has learned no numbers.
static void pack_expected(struct task *task, const struct hmm_table *table, const double *belief,
                          uint64_t steps)
{
    struct distribution expected[MAX_WIDTH];
    struct vector means = {.width = table->width}, variances = means;
    double end = hmm_predict_numbers(table, belief, steps, expected);
    for (uint32_t d = 0; d < table->width; d++) {
        means.numbers[d] = expected[d].mean;
        variances.numbers[d] = expected[d].variance;
    }
    pack_vector(REPLY(task, "mean"), &means);
    pack_vector(REPLY(task, "variance"), &variances);
    pack_real(REPLY(task, "end"), end);
}

static void predict_next(struct task *task, const struct conditioning *conditioning, size_t k)
{
    if (model_format(conditioning->model).family) {
        pack_expected(task, hidden_table(conditioning->model->hidden), conditioning->belief, 1);
        return;
    }
    struct ranking ranking = {.k = k};
    const struct vocab *names = conditioning->predictor->rank(conditioning, &ranking);
    pack_ranking(task, &ranking, names);
}

// Tells a client what a suggestion would replace.
static void reply_prefix(struct task *task, struct span held)
{
    if (held.size)
        pack_symbol(REPLY(task, "prefix"), held);
}

void predict_stream(struct task *task, const struct stream *stream,
                    const struct predictor *predictor, size_t k)
{
    struct conditioning conditioning = task_conditioning(task, predictor);
    conditioning_after_stream(&conditioning, stream);
    reply_prefix(task, conditioning.prefix);
    predict_next(task, &conditioning, k);
    conditioning_free(&conditioning);
}

struct prediction {
    struct reading context;
    struct conditioning conditioning;
    byte_array typed; // the symbol begun at the end of a `partial` context
    struct forecast forecast;
    byte_array loose_prefix;
};

static void end_prediction(struct task *task)
{
    struct prediction *job = task->job;
    reading_free(&job->context);
    conditioning_free(&job->conditioning);
    forecast_free(&job->forecast);
    ARRAY_FREE(job->typed);
    ARRAY_FREE(job->loose_prefix);
}

static bool find_sequence(struct task *task, const struct stream *stream,
                          struct conditioning *conditioning)
{
    struct span key = task->request.sequence;
    const struct sequence *sequence = open_keys_find(stream ? stream->open_keys : NULL, key);
    if (!sequence)
        return FAIL(&task->status, NOT_FOUND, "the stream %s has no open sequence %s",
                    quote(task->request.stream).text, quote(key).text);
    conditioning_after_sequence(conditioning, sequence);
    return true;
}

static bool find_conditioning(struct task *task, struct prediction *job)
{
    struct model *model = task->model;
    struct conditioning *conditioning = &job->conditioning;
    const struct stream *stream = registry_find(&model->streams, task->request.stream);
    conditioning->prefix = bytes_span(&job->typed);
    if (GIVEN(&task->request, stream) && !stream)
        pack_bool(REPLY(task, "new_stream"), true);
    if (GIVEN(&task->request, sequence)) {
        if (!find_sequence(task, stream, conditioning))
            return false;
    } else if (stream) {
        conditioning_after_stream(conditioning, stream);
    } else if (conditioning->texts.tokens.count) {
        conditioning_after_texts(conditioning);
    } else if (!conditioning_after_corpus(conditioning, &job->context.corpus, &task->status)) {
        return false;
    }
    const struct stream *recent = registry_find(&model->streams, task->request.recent);
    if (recent)
        conditioning->recency = recent->recency;
    if (GIVEN(&task->request, prefix))
        conditioning->prefix =
            symbol_normalise(model_tokens(model), task->request.prefix, &conditioning->texts);
    else
        reply_prefix(task, conditioning->prefix);
    return true;
}

static void predict_now(struct task *task)
{
    struct prediction *job = task->job;
    if (find_conditioning(task, job))
        predict_next(task, &job->conditioning, (size_t)task->request.k);
}

// Replaces the forecast's distribution with the request's `start`.
static bool parse_start(struct task *task, struct prediction *job)
{
    struct forecast *forecast = &job->forecast;
    const msgpack_object_map *map = &task->request.start->via.map;
    bool states = job->conditioning.predictor->hidden_states;
    enum tokens kind = states ? TOKENS_SYMBOLS : model_tokens(task->model);
    double sum = 0, p;
    free(forecast->distribution);
    forecast->distribution = mem_new(vocab_limit(forecast->states), sizeof(double));
    forecast->steps_taken = 0;
    for (const msgpack_object_kv *entry = map->ptr; entry != map->ptr + map->size; entry++) {
        char digits[DECIMAL_BYTES];
        struct span name;
        if (!object_symbol(&entry->key, digits, &name) || !object_number(&entry->val, &p) ||
            !(p >= 0))
            return FAIL(&task->status, BAD_REQUEST, "`start` must map names to probabilities");
        symbol_id id =
            vocab_find(forecast->states, symbol_normalise(kind, name, &job->conditioning.texts));
        if (id == SYMBOL_UNKNOWN)
            return FAIL(&task->status, BAD_REQUEST, "`start` names %s, which is no %s of the model",
                        quote(name).text, states ? "state" : "symbol");
        forecast->distribution[id] += p;
        sum += p;
    }
    return fabs(sum - 1) <= SUM_TOLERANCE ||
           FAIL(&task->status, BAD_REQUEST, "`start` sums to %.9g; make it sum to 1", sum);
}

static void begin_forecast(struct task *task)
{
    struct prediction *job = task->job;
    if (!find_conditioning(task, job))
        return;
    // The prefix may point into the stream. A loose one is applied to the whole forecast.
    bytes_append(job->conditioning.loose ? &job->loose_prefix : &job->forecast.prefix,
                 job->conditioning.prefix);
    job->conditioning.predictor->forecast_begin(&job->forecast, &job->conditioning);
    if (task->request.start)
        parse_start(task, job);
}

static void run_forecast(struct task *task)
{
    struct prediction *job = task->job;
    struct ranking ranking = {.k = (size_t)task->request.k};
    uint64_t steps = (uint64_t)task->request.steps - job->forecast.steps_taken;
    const struct hmm_table *table = job->forecast.hmm.table;
    if (table && table->family) {
        pack_expected(task, table, job->forecast.distribution, steps);
        return;
    }
    struct ranking all = {.k = SIZE_MAX};
    job->conditioning.predictor->forecast(&job->forecast, steps,
                                          job->loose_prefix.count ? &all : &ranking);
    if (job->loose_prefix.count)
        loose_select(&all, job->forecast.symbols, bytes_span(&job->loose_prefix), &ranking);
    ARRAY_FREE(all.best);
    pack_ranking(task, &ranking, job->forecast.symbols);
}

static enum task_state forecast(struct task *task)
{
    const struct prediction *job = task->job;
    double cost = (double)task->request.steps * job->forecast.step_work;
    if (!task_check_work(task, cost))
        return TASK_DONE;
    return task_compute(task, cost * SPARSE_WORK, run_forecast, NULL);
}

static bool reserve_forecast(struct task *task, const struct predictor *predictor)
{
    return predictor->hidden_states ? task_reserve_hmm_copy(task)
                                    : task_reserve_scratch(task, chain_copy_bytes(task->model));
}

static enum task_state predict(struct task *task)
{
    const struct request *request = &task->request;
    const struct predictor *predictor = ((struct prediction *)task->job)->conditioning.predictor;
    const struct model_figures *figures = &task->entry->figures;
    double work = task_query_work(task, predictor, (size_t)request->k);
    if (predictor->seek)
        work += task_context_work(task, &((struct prediction *)task->job)->context.corpus);
    struct status ignored;
    if (!task_reserve_query(task, predictor, (size_t)request->k))
        return TASK_DONE;
    // A model that has no chain yet predicts the same for every step.
    if (request->start || (request->steps > 1 && predictor->check_chain(task->model, &ignored)))
        return !reserve_forecast(task, predictor)
                   ? TASK_DONE
                   : task_run_exclusively(task, work + (double)figures->ngrams * WORK_PER_NGRAM,
                                          begin_forecast, forecast);
    return task_run_exclusively(task, work, predict_now, NULL);
}

enum task_state op_predict(struct task *task)
{
    const struct request *request = &task->request;
    const struct predictor *predictor = task_predictor(task);
    struct prediction *job = task_job(task, sizeof *job, end_prediction);
    if (GIVEN(request, stream) + GIVEN(request, context) + GIVEN(request, start) > 1)
        return REFUSE(task, BAD_REQUEST, "give only one of `stream`, `context` and `start`");
    if (GIVEN(request, sequence) && !GIVEN(request, stream))
        return REFUSE(task, BAD_REQUEST, "`sequence` needs the `stream` that holds it");
    if (!predictor->forecast && !GIVEN(request, using) && (GIVEN(request, steps) || request->start))
        predictor = predictor_for(USING_BIGRAM);
    if (!predictor->forecast && (request->steps > 1 || request->start))
        return REFUSE(task, BAD_REQUEST,
                      "`steps` and `start` need `using` to be `bigram` or `hmm`");
    if (!check_predictor(task, predictor) || !check_can_draw(task) ||
        ((GIVEN(request, prefix) || request->partial) && !check_has_symbols(task)))
        return TASK_DONE;
    job->conditioning = task_conditioning(task, predictor);
    job->context = reading_of_context(task, predictor->hidden_states);
    job->context.prefix = request->partial ? &job->typed : NULL;
    const msgpack_object *array = job->context.array;
    if (predictor->seek || !array || array_size(array) > MAX_ORDER)
        return reading_then(task, predict);
    // The commonest request of all is not worth a corpus.
    bool valid =
        array_to_tokens(job->context.rules, array, &job->conditioning.texts, &task->status);
    return valid ? predict(task) : TASK_DONE;
}
