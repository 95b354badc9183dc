#include "daemon/model/predictor/predictor.h"

#include <math.h>

void conditioning_free(struct conditioning *conditioning)
{
    free(conditioning->belief);
    token_list_free(&conditioning->texts);
}

static void push_symbol(struct conditioning *conditioning, struct span symbol)
{
    symbol_id id = symbol.data ? vocab_find(conditioning->model->vocab, symbol) : SYMBOL_END;
    context_push(&conditioning->context, &id, 1);
}

void conditioning_after_texts(struct conditioning *conditioning)
{
    ARRAY_EACH (token, conditioning->texts.tokens)
        push_symbol(conditioning, token_text(*token));
}

bool conditioning_after_corpus(struct conditioning *conditioning, const struct corpus *corpus,
                               struct status *status)
{
    struct corpus last = corpus_last(corpus);
    for (size_t i = last.ids.count - MIN(last.ids.count, MAX_ORDER); i < last.ids.count; i++)
        push_symbol(conditioning, vocab_text(last.symbols, last.ids.items[i]));
    return !conditioning->predictor->seek ||
           conditioning->predictor->seek(conditioning, &last, status);
}

void conditioning_after_sequence(struct conditioning *conditioning, const struct sequence *sequence)
{
    conditioning->context = sequence->context;
    conditioning_after_texts(conditioning);
    if (conditioning->predictor->resume)
        conditioning->predictor->resume(conditioning, sequence);
}

void conditioning_after_stream(struct conditioning *conditioning, const struct stream *stream)
{
    const struct source_ops *source = conditioning->model->source.ops;
    conditioning->recency = stream->recency;
    if (source->peek)
        conditioning->prefix = source->peek(stream->input, &conditioning->texts);
    conditioning_after_sequence(conditioning, stream_sequence(stream));
}

static size_t count_unknown(const struct predictor *predictor, const struct scoring *scoring,
                            const struct model *model)
{
    const struct corpus *corpus = scoring->corpus;
    uint32_t distinct = corpus_distinct(corpus);
    struct token *tokens = mem_new(distinct, sizeof *tokens);
    bool *unknown = mem_new(distinct, sizeof *unknown);
    for (symbol_id id = 0; id < distinct; id++) {
        struct span symbol = vocab_text(corpus->symbols, id);
        tokens[id] = (struct token){symbol.data, (uint32_t)symbol.size, 0};
    }
    predictor->find_unknown(model, &(struct batch){tokens, scoring->ids, .count = distinct},
                            unknown);
    bool any = memchr(unknown, true, distinct);
    size_t count = 0;
    for (size_t i = 0; any && i < corpus->ids.count; i++)
        count += unknown[corpus->ids.items[i]];
    free(tokens);
    free(unknown);
    return count;
}

size_t scoring_begin(const struct predictor *predictor, struct scoring *scoring,
                     struct model *model, bool copy)
{
    scoring->ids = corpus_find_in(scoring->corpus, model->vocab);
    if (predictor->score_begin)
        predictor->score_begin(scoring, model, copy);
    return count_unknown(predictor, scoring, model);
}

void scoring_next(struct scoring *scoring, size_t stop)
{
    scoring->stop = stop;
    scoring->log_prob = 0;
    scoring->context = (struct context){0};
}

void scoring_free(struct scoring *scoring)
{
    free(scoring->ids);
    hmm_input_free(&scoring->input);
}

double log_product(const double *probs, size_t count)
{
    const double small = 1e-150; // the product of two such is still a normal number
    double sum = 0, product = 1;
    for (size_t i = 0; i < count; i++) {
        if (probs[i] < small)
            sum += log(probs[i]);
        else
            product *= probs[i];
        if (product < small) {
            sum += log(product);
            product = 1;
        }
    }
    return sum + log(product);
}

double log_sum(const double *logs, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += logs[i];
    return sum;
}

void draws_keep(struct draws *draws, struct span symbol)
{
    if (draws->text.count > MAX_GENERATED_BYTES)
        return;
    bytes_append(&draws->text, symbol);
    ARRAY_PUSH(draws->sizes, (uint32_t)symbol.size);
}

void draws_free(struct draws *draws)
{
    ARRAY_FREE(draws->text);
    ARRAY_FREE(draws->sizes);
    ARRAY_FREE(draws->states);
}

size_t chain_copy_bytes(const struct model *model)
{
    return counts_ngrams(model->counts) * (sizeof(uint32_t) + sizeof(double)) +
           4 * sizeof(double) * vocab_limit(model->vocab) + vocab_bytes(model->vocab);
}

void chain_copy_free(struct chain_copy *chain)
{
    free(chain->start);
    free(chain->ending);
    free(chain->counts);
    matrix_free(chain->matrix);
    vocab_free(chain->names);
}

void forecast_free(struct forecast *forecast)
{
    named_hmm_free(&forecast->hmm);
    chain_copy_free(&forecast->chain);
    free(forecast->distribution);
    ARRAY_FREE(forecast->prefix);
}
