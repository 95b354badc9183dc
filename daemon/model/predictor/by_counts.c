// The `bigram` and `ngram` predictors, which differ in their estimator.
#include "daemon/model/predictor/predictor.h"

enum { SCORES_PER_SLICE = 8192, DRAWS_PER_SLICE = 1024 };

static bool check(const struct model *model, struct status *status)
{
    return !model_format(model).family ||
           FAIL(status, BAD_REQUEST, "a model of numbers has no n-grams: `using` must be `hmm`");
}

static void find_unknown(const struct model *model, const struct batch *batch, bool *unknown)
{
    // While learning, the batch's new symbols are in the vocabulary already, without a count.
    bool all_counted = counts_vocabulary(model->counts) == vocab_count(model->vocab);
    for (size_t i = 0; i < batch->count; i++)
        unknown[i] = all_counted ? batch->ids[i] == SYMBOL_UNKNOWN
                                 : !counts_of(model->counts, batch->ids[i]);
}

static bool score_step(const struct predictor *predictor, struct scoring *scoring,
                       struct model *model)
{
    const id_array *input = &scoring->corpus->ids;
    symbol_id ids[SCORES_PER_SLICE + 1];
    double probs[SCORES_PER_SLICE + 1];
    size_t count = 0;
    while (count < SCORES_PER_SLICE && scoring->scored < scoring->stop)
        ids[count++] = scoring->ids[input->items[scoring->scored++]];
    bool done = scoring->scored == scoring->stop;
    if (!count)
        return true;
    if (done && scoring->ends)
        ids[count++] = SYMBOL_END;
    predictor->estimator->score(model->counts, &scoring->context, ids, count, probs);
    scoring->log_prob += log_product(probs, count);
    return done;
}

static const struct vocab *rank(const struct conditioning *conditioning, struct ranking *ranking)
{
    const struct model *model = conditioning->model;
    struct query query = {
        &conditioning->context,  model->vocab,
        conditioning->prefix,    conditioning->recency,
        model->settings.recency, .recency_grows = !model->source.kind->whole_lines};
    if (conditioning->loose)
        loose_predict(conditioning->predictor->estimator, model->counts, &query, ranking);
    else
        conditioning->predictor->estimator->predict(model->counts, &query, ranking);
    return model->vocab;
}

static void draw(struct conditioning *conditioning, struct draws *draws, size_t wanted)
{
    const struct model *model = conditioning->model;
    for (size_t i = 0; i < MIN(wanted, DRAWS_PER_SLICE) && !draws->ended; i++) {
        symbol_id id = conditioning->predictor->estimator->draw(
            model->counts, &conditioning->context, draws->temperature, &draws->rng);
        draws->ended = id == SYMBOL_END;
        context_push(&conditioning->context, &id, 1);
        if (!draws->ended)
            draws_keep(draws, vocab_text(model->vocab, id));
    }
}

static bool check_chain(const struct model *model, struct status *status)
{
    bool has_hmm = model->hidden->kind->is_default && hidden_state_count(model->hidden);
    if (!check(model, status))
        return false;
    return counts_total(model->counts) ||
           FAIL(status, BAD_REQUEST, "the model has learned no symbols yet%s",
                has_hmm ? "; its hidden chain is `using` `hmm`" : "");
}

static struct chain_copy copy_steps(struct model *model)
{
    return (struct chain_copy){bigram_matrix(model->counts, vocab_limit(model->vocab)),
                               vocab_copy(model->vocab), .size = counts_vocabulary(model->counts)};
}

static double count_open_sequences(const struct model *model)
{
    double open = 0;
    const struct stream *stream;
    LIST_FOREACH (stream, &model->all_streams, link)
        open += stream->sequence.cursor.context.length > 0;
    return open;
}

// A sequence that is still open, or was cut off, is taken to end where it stops. The stationary
// distribution is then the symbols' frequencies.
static struct chain_copy copy_chain(struct model *model)
{
    struct chain_copy chain = copy_steps(model);
    uint32_t size = chain.matrix->size;
    chain.start = mem_new(size, sizeof(double));
    chain.ending = mem_new(size, sizeof(double));
    chain.counts = mem_new(size, sizeof(double));
    bigram_count_borders(model->counts, size, chain.start, chain.ending);
    for (symbol_id id = 0; id < size; id++)
        chain.sequences += chain.start[id];
    for (symbol_id id = 0; id < size; id++) {
        chain.counts[id] = (double)counts_of(model->counts, id);
        chain.start[id] =
            chain.sequences > 0 ? chain.start[id] / chain.sequences : chain.matrix->backoff[id];
        chain.ending[id] /= MAX(chain.counts[id], 1);
    }
    chain.restarts =
        bigram_has_ended(model->counts) && chain.sequences - count_open_sequences(model) > 1;
    return chain;
}

static void forecast_begin(struct forecast *forecast, const struct conditioning *conditioning)
{
    const struct context *context = &conditioning->context;
    forecast->chain = copy_steps(conditioning->model);
    const struct matrix *matrix = forecast->chain.matrix;
    forecast->states = forecast->symbols = forecast->chain.names;
    forecast->step_work = (double)(matrix->size + matrix->row_start[matrix->size]);
    forecast->distribution = mem_new(matrix->size, sizeof(double));
    if (context->length && context->ids[context->length - 1] < matrix->size) {
        forecast->distribution[context->ids[context->length - 1]] = 1;
    } else { // the first step backs off
        mem_move(forecast->distribution, matrix->backoff, matrix->size * sizeof(double));
        forecast->steps_taken = 1;
    }
}

static void advance(struct forecast *forecast, uint64_t steps, struct ranking *ranking)
{
    matrix_advance(forecast->chain.matrix, forecast->distribution, steps);
    for (symbol_id id = 0; id < forecast->chain.matrix->size; id++)
        if (span_starts_with(vocab_text(forecast->symbols, id), bytes_span(&forecast->prefix)))
            ranking_offer(ranking, id, forecast->distribution[id]);
}

const struct predictor bigram_predictor = {
    .stage = SCORED_APART,
    .estimator = &bigram_estimator,
    .check = check,
    .find_unknown = find_unknown,
    .score_step = score_step,
    .rank = rank,
    .draw = draw,
    .check_chain = check_chain,
    .copy_chain = copy_chain,
    .forecast_begin = forecast_begin,
    .forecast = advance,
};

const struct predictor ngram_predictor = {
    .stage = SCORED_WHILE_LEARNING,
    .estimator = &ngram_estimator,
    .check = check,
    .find_unknown = find_unknown,
    .score_step = score_step,
    .rank = rank,
    .draw = draw,
};
