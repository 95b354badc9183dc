#include "daemon/engine/ops/predict.h"

#include <math.h>

#include "daemon/engine/ops/reading.h"
#include "daemon/math/hmm/forecast.h"

// A multiplication in a sparse matrix costs about this many in a dense one.
enum { SPARSE_WORK = 16 };

// What a prediction goes on.
struct outlook {
    struct context context;
    double *belief; // under `hmm`; NULL at the start of a sequence
    const struct recency *recency;
    struct span prefix;
    struct token_list texts; // holds the prefix
};

static void outlook_free(struct outlook *outlook)
{
    free(outlook->belief);
    token_list_free(&outlook->texts);
}

// By the outlook's own tokens.
static void extend_context(struct outlook *outlook, const struct model *model)
{
    ARRAY_EACH (token, outlook->texts.tokens) {
        symbol_id id = token->text ? vocab_find(model->vocab, token_text(*token)) : SYMBOL_END;
        context_push(&outlook->context, &id, 1);
    }
}

static void follow_held(struct model *model, struct filter *filter, const struct token_list *held)
{
    struct corpus corpus = {0};
    corpus_add_tokens(&corpus, held->tokens.items, held->tokens.count);
    if (corpus.ends.count)
        filter_end(filter, hidden_chain(&model->hidden));
    struct corpus last = corpus_last(&corpus);
    struct evidence evidence = hidden_evidence(&model->hidden, &last, model->settings.skip_unknown);
    filter_push(filter, hidden_chain(&model->hidden), evidence, NULL);
    evidence_free(&evidence);
    corpus_free(&corpus);
}

static struct outlook outlook_of_stream(const struct stream *stream, enum using using)
{
    struct model *model = stream->model;
    const struct sequence *sequence = stream_sequence(stream);
    struct outlook outlook = {.context = sequence->context, .recency = stream->recency};
    if (stream->tokenizer)
        outlook.prefix = tokenizer_peek(stream->tokenizer, &outlook.texts);
    extend_context(&outlook, model);
    if (using == USING_HMM) {
        struct filter *filter = sequence_filter(sequence, model);
        follow_held(model, filter, &outlook.texts);
        outlook.belief = belief_new(filter, hidden_state_count(&model->hidden));
        filter_free(filter);
    }
    return outlook;
}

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

static void predict_next(struct task *task, const struct outlook *outlook, enum using using,
                         size_t k)
{
    struct model *model = task->model;
    struct ranking ranking = {.k = k};
    const struct vocab *names = using == USING_HMM ? hidden_symbols(&model->hidden) : model->vocab;
    struct query query = {&outlook->context, names, outlook->prefix, outlook->recency,
                          model->settings.recency};
    if (using == USING_HMM)
        hmm_predict(hidden_table(&model->hidden), outlook->belief, 1, names, outlook->prefix,
                    &ranking);
    else
        estimator_of(using)->predict(model->counts, &query, &ranking);
    pack_ranking(task, &ranking, names);
}

// Tells a client what a suggestion would replace.
static void reply_prefix(struct task *task, struct span held)
{
    if (held.size)
        pack_symbol(REPLY(task, "prefix"), held);
}

void predict_stream(struct task *task, const struct stream *stream, enum using using, size_t k)
{
    struct outlook outlook = outlook_of_stream(stream, using);
    reply_prefix(task, outlook.prefix);
    predict_next(task, &outlook, using, k);
    outlook_free(&outlook);
}

struct prediction {
    struct reading context;
    enum using using;
    struct outlook outlook;
    byte_array typed; // the symbol begun at the end of a `partial` context
    // Several steps ahead are worked out on copies: of the HMM, or else of the chain and its names.
    struct named_hmm hmm;
    struct matrix *matrix;
    double *distribution;
    uint64_t steps;
    byte_array prefix;
};

static void end_prediction(struct task *task)
{
    struct prediction *job = task->job;
    corpus_free(&job->context.corpus);
    outlook_free(&job->outlook);
    named_hmm_free(&job->hmm);
    matrix_free(job->matrix);
    free(job->distribution);
    ARRAY_FREE(job->prefix);
    ARRAY_FREE(job->typed);
}

// Fills a zeroed distribution over `names` from the request's `start`.
static bool parse_start(struct task *task, enum tokens kind, const struct vocab *names,
                        double *distribution)
{
    struct prediction *job = task->job;
    const msgpack_object_map *map = &task->request.start->via.map;
    double sum = 0, p;
    for (const msgpack_object_kv *entry = map->ptr; entry != map->ptr + map->size; entry++) {
        char digits[DECIMAL_BYTES];
        struct span name;
        if (!object_symbol(&entry->key, digits, &name) || !object_number(&entry->val, &p) ||
            !(p >= 0))
            return FAIL(&task->status, BAD_REQUEST, "`start` must map names to probabilities");
        symbol_id id = vocab_find(names, symbol_normalise(kind, name, &job->outlook.texts));
        if (id == SYMBOL_UNKNOWN)
            return FAIL(&task->status, BAD_REQUEST, "`start` names %s, which is no %s of the model",
                        quote(name).text, job->using == USING_HMM ? "state" : "symbol");
        distribution[id] += p;
        sum += p;
    }
    return fabs(sum - 1) <= SUM_TOLERANCE ||
           FAIL(&task->status, BAD_REQUEST, "`start` sums to %.9g; make it sum to 1", sum);
}

static void advance_hmm(struct task *task)
{
    struct prediction *job = task->job;
    struct ranking ranking = {.k = (size_t)task->request.k};
    hmm_predict(job->hmm.table, job->outlook.belief, job->steps, job->hmm.symbols,
                job->outlook.prefix, &ranking);
    pack_ranking(task, &ranking, job->hmm.symbols);
}

static enum task_state predict_ahead_by_hmm(struct task *task)
{
    struct prediction *job = task->job;
    uint32_t states = vocab_limit(job->hmm.states);
    double cost = (double)job->steps * states * states;
    if (task->request.start) {
        job->outlook.belief = mem_new(states, sizeof(double));
        if (!parse_start(task, TOKENS_SYMBOLS, job->hmm.states, job->outlook.belief))
            return TASK_DONE;
    }
    return task_check_work(task, cost) ? task_compute(task, cost, advance_hmm, NULL) : TASK_DONE;
}

static void advance_chain(struct task *task)
{
    struct prediction *job = task->job;
    struct ranking ranking = {.k = (size_t)task->request.k};
    matrix_advance(job->matrix, job->distribution, job->steps);
    for (symbol_id id = 0; id < job->matrix->size; id++)
        if (span_starts_with(vocab_text(job->hmm.symbols, id), job->outlook.prefix))
            ranking_offer(&ranking, id, job->distribution[id]);
    pack_ranking(task, &ranking, job->hmm.symbols);
}

static enum task_state predict_ahead_by_chain(struct task *task)
{
    struct prediction *job = task->job;
    const struct context *context = &job->outlook.context;
    uint32_t size = job->matrix->size;
    job->distribution = mem_new(size, sizeof(double));
    if (task->request.start) {
        if (!parse_start(task, model_tokens(task->model), job->hmm.symbols, job->distribution))
            return TASK_DONE;
    } else if (context->length && context->ids[context->length - 1] < size) {
        job->distribution[context->ids[context->length - 1]] = 1;
    } else { // the first step backs off
        mem_move(job->distribution, job->matrix->backoff, size * sizeof(double));
        job->steps--;
    }
    double cost = (double)(job->steps + 1) * (double)(size + job->matrix->row_start[size]);
    if (!task_check_work(task, cost))
        return TASK_DONE;
    return task_compute(task, cost * SPARSE_WORK, advance_chain, NULL);
}

static bool find_outlook(struct task *task, struct prediction *job)
{
    struct model *model = task->model;
    const struct stream *stream = registry_find(&model->streams, task->request.stream);
    struct corpus last = corpus_last(&job->context.corpus);
    if (stream)
        job->outlook = outlook_of_stream(stream, job->using);
    else if (job->using == USING_HMM)
        job->outlook.belief = task_belief(task, &last);
    else if (job->outlook.texts.tokens.count)
        extend_context(&job->outlook, model);
    else
        job->outlook.context = corpus_context(&last, model);
    if (!stream)
        job->outlook.prefix = bytes_span(&job->typed);
    const struct stream *recent = registry_find(&model->streams, task->request.recent);
    if (recent)
        job->outlook.recency = recent->recency;
    if (GIVEN(&task->request, prefix))
        job->outlook.prefix =
            symbol_normalise(model_tokens(model), task->request.prefix, &job->outlook.texts);
    else
        reply_prefix(task, job->outlook.prefix);
    return task->status.code == STATUS_OK;
}

static void predict_now(struct task *task)
{
    struct prediction *job = task->job;
    if (find_outlook(task, job))
        predict_next(task, &job->outlook, job->using, (size_t)task->request.k);
}

static void copy_chain(struct task *task)
{
    struct prediction *job = task->job;
    struct model *model = task->model;
    if (!find_outlook(task, job))
        return;
    bytes_append(&job->prefix, job->outlook.prefix); // which may point into the stream
    job->outlook.prefix = bytes_span(&job->prefix);
    if (job->using == USING_HMM) {
        job->hmm = hidden_copy(&model->hidden);
    } else {
        job->hmm.symbols = vocab_copy(model->vocab);
        job->matrix = bigram_matrix(model->counts, vocab_limit(model->vocab));
    }
}

static enum task_state predict(struct task *task)
{
    const struct prediction *job = task->job;
    const struct model_figures *figures = &task->model->figures;
    bool by_hmm = job->using == USING_HMM;
    if (!task->request.start && (job->steps == 1 || !(by_hmm || figures->vocabulary))) {
        double results = (double)MIN((uint64_t)task->request.k, figures->vocabulary);
        return task_consult(task, results * WORK_PER_RESULT, predict_now, NULL);
    }
    return task_consult(task, (double)figures->ngrams * WORK_PER_NGRAM, copy_chain,
                        by_hmm ? predict_ahead_by_hmm : predict_ahead_by_chain);
}

enum task_state op_predict(struct task *task)
{
    const struct request *request = &task->request;
    struct prediction *job = task_job(task, sizeof *job, end_prediction);
    if (GIVEN(request, stream) + GIVEN(request, context) + GIVEN(request, start) > 1)
        return REFUSE(task, BAD_REQUEST, "give only one of `stream`, `context` and `start`");
    if (!task_using(task, &job->using))
        return TASK_DONE;
    bool ahead = request->steps > 1 || request->start;
    if (job->using == USING_NGRAM && ahead && GIVEN(request, using))
        return REFUSE(task, BAD_REQUEST,
                      "`steps` and `start` need `using` to be `bigram` or `hmm`");
    if (job->using == USING_NGRAM && !GIVEN(request, using) && (ahead || GIVEN(request, steps)))
        job->using = USING_BIGRAM;
    job->steps = (uint64_t)request->steps;
    job->context = reading_of_context(task, job->using == USING_HMM);
    job->context.prefix = request->partial ? &job->typed : NULL;
    const msgpack_object *array = job->context.array;
    if (job->using == USING_HMM || !array || array->via.array.size > MAX_ORDER)
        return reading_then(task, predict);
    // The commonest request of all is not worth a corpus.
    bool valid = input_from_array(job->context.rules, array, &job->outlook.texts, &task->status);
    return valid ? predict(task) : TASK_DONE;
}
