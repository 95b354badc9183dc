// The `hmm` predictor.
#include <math.h>

#include "daemon/math/hmm/forecast.h"
#include "daemon/model/predictor/predictor.h"

enum { DRAWS_PER_SLICE = 16384 };

static bool check(const struct model *model, struct status *status)
{
    return hidden_check(model->hidden, status);
}

static void find_unknown(const struct model *model, const struct batch *batch, bool *unknown)
{
    for (size_t i = 0; i < batch->count; i++)
        unknown[i] = !batch->values && batch->tokens[i].size &&
                     !hidden_knows(model->hidden, token_text(batch->tokens[i]));
}

static struct cost score_cost(const struct model *model, const struct corpus *corpus)
{
    return hmm_input_cost(model->hidden, corpus, 1, 0);
}

static void score_begin(struct scoring *scoring, struct model *model, bool copy)
{
    scoring->input = hmm_input_new(model->hidden, scoring->corpus, scoring->skip_unknown, copy);
}

static bool score_step(const struct predictor *predictor, struct scoring *scoring,
                       struct model *model)
{
    (void)predictor, (void)model;
    const struct hmm *chain = scoring->input.chain;
    struct evidence sequence = evidence_slice(scoring->input.evidence, chain->stride,
                                              scoring->scored, scoring->stop - scoring->scored);
    scoring->log_prob = hmm_likelihood(chain, sequence, scoring->ends);
    scoring->scored = scoring->stop;
    return true;
}

// Moves a filter past a corpus, gives the conditioning its belief, and frees it. False if no path
// is left.
static bool take_belief(struct conditioning *conditioning, struct filter *filter,
                        const struct corpus *corpus, struct status *status)
{
    struct hmm_input input =
        hmm_input_new(conditioning->model->hidden, corpus, conditioning->skip_unknown, false);
    bool possible = !isinf(filter_push(filter, input.chain, input.evidence, NULL));
    if (!possible)
        hmm_input_refuse(&input, corpus, status);
    conditioning->belief = mem_new(input.chain->states, sizeof(double));
    if (!filter_belief(filter, conditioning->belief)) {
        free(conditioning->belief);
        conditioning->belief = NULL;
    }
    hmm_input_free(&input);
    filter_free(filter);
    return possible;
}

static bool seek(struct conditioning *conditioning, const struct corpus *corpus,
                 struct status *status)
{
    uint32_t states = hidden_state_count(conditioning->model->hidden);
    if ((double)corpus->ids.count * states * states > MAX_CONTEXT_WORK)
        return FAIL(status, TOO_LARGE,
                    "the context is too long for an HMM of %u states: feed it to a stream instead",
                    states);
    return take_belief(conditioning, filter_new(states), corpus, status);
}

// A stream goes on after an impossible symbol, so that is no error here.
static void resume(struct conditioning *conditioning, const struct sequence *sequence)
{
    struct filter *filter =
        sequence_filter(sequence, conditioning->model, conditioning->skip_unknown);
    struct corpus held = {0};
    corpus_add_tokens(&held, conditioning->texts.tokens.items, conditioning->texts.tokens.count);
    if (held.ends.count)
        filter_end(filter, hidden_chain(conditioning->model->hidden));
    struct corpus last = corpus_last(&held);
    struct status ignored;
    take_belief(conditioning, filter, &last, &ignored);
    corpus_free(&held);
}

static const struct vocab *rank(const struct conditioning *conditioning, struct ranking *ranking)
{
    struct hidden *hidden = conditioning->model->hidden;
    const struct vocab *symbols = hidden_symbols(hidden);
    if (!conditioning->loose || !conditioning->prefix.size) {
        hmm_predict(hidden_table(hidden), conditioning->belief, 1, symbols, conditioning->prefix,
                    ranking);
        return symbols;
    }
    struct ranking all = {.k = SIZE_MAX};
    hmm_predict(hidden_table(hidden), conditioning->belief, 1, symbols, span_of(""), &all);
    loose_select(&all, symbols, conditioning->prefix, ranking);
    ARRAY_FREE(all.best);
    return symbols;
}

static size_t draw_symbols(const struct conditioning *conditioning, struct draws *draws,
                           size_t wanted, hmm_state *states)
{
    struct hidden *hidden = conditioning->model->hidden;
    symbol_id *ids = mem_new(wanted, sizeof *ids);
    size_t drawn = hmm_sample(hidden_table(hidden), conditioning->belief, draws->temperature,
                              &draws->rng, wanted, ids, states);
    for (size_t i = 0; i < drawn; i++)
        draws_keep(draws, vocab_text(hidden_symbols(hidden), ids[i]));
    free(ids);
    return drawn;
}

static size_t draw_vectors(const struct conditioning *conditioning, struct draws *draws,
                           size_t wanted, hmm_state *states)
{
    const struct hmm_table *table = hidden_table(conditioning->model->hidden);
    double *numbers = mem_new(wanted * table->width, sizeof *numbers);
    size_t drawn = hmm_sample_numbers(table, conditioning->belief, draws->temperature, &draws->rng,
                                      wanted, numbers, states);
    for (size_t i = 0; i < drawn; i++)
        draws_keep(draws, (struct span){(const char *)(numbers + i * table->width),
                                        table->width * sizeof *numbers});
    free(numbers);
    return drawn;
}

static void draw(struct conditioning *conditioning, struct draws *draws, size_t wanted)
{
    struct hidden *hidden = conditioning->model->hidden;
    state_array *states = &draws->states;
    if (states->count) {
        free(conditioning->belief);
        conditioning->belief = mem_new(hidden_state_count(hidden), sizeof(double));
        conditioning->belief[states->items[states->count - 1]] = 1;
    }
    wanted = MIN(wanted, DRAWS_PER_SLICE / MAX(model_format(conditioning->model).width, 1));
    ARRAY_RESERVE(*states, wanted);
    size_t drawn = (hidden->format ? draw_vectors : draw_symbols)(conditioning, draws, wanted,
                                                                  states->items + states->count);
    states->count += drawn;
    draws->ended = drawn < wanted;
}

static struct chain_copy copy_chain(struct model *model)
{
    const struct hmm *hmm = hidden_chain(model->hidden);
    struct matrix *matrix = hmm_matrix(hmm);
    struct chain_copy chain = {matrix,
                               vocab_copy(hidden_states(model->hidden)),
                               matrix->size,
                               .start = mem_copy(matrix->backoff, matrix->size, sizeof(double)),
                               .ending = mem_new(matrix->size, sizeof(double)),
                               .restarts = hmm->end};
    if (hmm->end)
        mem_move(chain.ending, hmm->end, matrix->size * sizeof(double));
    return chain;
}

static void forecast_begin(struct forecast *forecast, const struct conditioning *conditioning)
{
    uint32_t states = hidden_state_count(conditioning->model->hidden);
    forecast->hmm = hidden_copy(conditioning->model->hidden);
    forecast->states = forecast->hmm.states;
    forecast->symbols = forecast->hmm.symbols;
    forecast->step_work = (double)states * states;
    if (conditioning->belief)
        forecast->distribution = mem_copy(conditioning->belief, states, sizeof(double));
}

static void advance(struct forecast *forecast, uint64_t steps, struct ranking *ranking)
{
    hmm_predict(forecast->hmm.table, forecast->distribution, steps, forecast->symbols,
                bytes_span(&forecast->prefix), ranking);
}

const struct predictor hmm_predictor = {
    .stage = SCORED_WHILE_FOLLOWING,
    .hidden_states = true,
    .check = check,
    .find_unknown = find_unknown,
    .score_cost = score_cost,
    .score_begin = score_begin,
    .score_step = score_step,
    .seek = seek,
    .resume = resume,
    .rank = rank,
    .draw = draw,
    .check_chain = check,
    .copy_chain = copy_chain,
    .forecast_begin = forecast_begin,
    .forecast = advance,
};
