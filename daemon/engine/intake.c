#include "daemon/engine/intake.h"

#include "daemon/engine/follow.h"
#include "daemon/engine/watch/log_source.h"
#include "daemon/engine/watch/watch.h"

static void learn_labels(struct tagger *tagger, struct sequence *sequence,
                         const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t previous = sequence->tag_plus_one - 1; // TAGGER_START after none
        sequence->tag_plus_one = 0;
        if (batch->ids[i] == SYMBOL_END)
            tagger_end(tagger, previous);
        else if (batch->labels)
            sequence->tag_plus_one =
                1 + tagger_learn(tagger, previous, token_text(batch->tokens[i]),
                                 token_text(batch->labels[i]));
    }
}

static void learn_batch(struct intake *intake, struct sequence *sequence, const struct batch *batch,
                        double *probs)
{
    struct model *model = intake->model;
    if (model->watcher)
        watch_batch(intake, sequence, batch);
    else if (intake->learn)
        model_learn(model, &sequence->cursor, batch->ids, batch->count, probs);
    if (!intake->learn)
        return;
    if (model->hidden.tagger)
        learn_labels(model->hidden.tagger, sequence, batch);
    if (intake->stream->recency)
        recency_push(intake->stream->recency, batch->ids, batch->count);
}

static void find_unknown(const struct intake *intake, const struct batch *batch, bool *unknown)
{
    const struct model *model = intake->model;
    // While learning, the batch's new symbols are in the vocabulary already, without a count.
    bool all_counted = counts_vocabulary(model->counts) == vocab_count(model->vocab);
    for (size_t i = 0; i < batch->count; i++) {
        if (intake->using == USING_HMM)
            unknown[i] = batch->tokens[i].size &&
                         !hidden_knows(&model->hidden, token_text(batch->tokens[i]));
        else
            unknown[i] = all_counted ? batch->ids[i] == SYMBOL_UNKNOWN
                                     : !counts_of(model->counts, batch->ids[i]);
    }
}

static bool is_scoring(const struct intake *intake)
{
    return intake->request->score || intake->request->totals;
}

// `ngram` can score each symbol as it learns it, in one pass.
static bool scores_as_it_learns(const struct intake *intake)
{
    return intake->learn && intake->using == USING_NGRAM && !intake->model->watcher;
}

void intake_batch(struct intake *intake, struct sequence *sequence, const struct batch *batch)
{
    struct model *model = intake->model;
    double probs[BATCH_SYMBOLS];
    bool unknown[BATCH_SYMBOLS], scoring = is_scoring(intake);
    size_t accepted = intake->report.accepted;
    report_symbols(&intake->report, intake->request, batch);
    if (intake->request->totals)
        find_unknown(intake, batch, unknown);
    follow_batch(intake, sequence, batch, scoring && intake->using == USING_HMM ? probs : NULL);
    if (scoring && intake->using != USING_HMM && !scores_as_it_learns(intake)) {
        struct context context = sequence->context;
        estimator_of(intake->using)
            ->score(model->counts, &context, batch->ids, batch->count, probs);
    }
    learn_batch(intake, sequence, batch, scoring && scores_as_it_learns(intake) ? probs : NULL);
    if (scoring)
        report_scores(&intake->report, intake->request, sequence, batch, probs, unknown);
    sequence_push(sequence, model, batch->ids, batch->count);
    intake->stream->position += intake->report.accepted - accepted;
    if (intake->learn && model->settings.half_life &&
        model->since_fade >= (uint64_t)model->settings.half_life)
        model_fade(model);
}

// Batches stop where the counts fade. Scores that must see each earlier symbol learned, and have
// no quicker way, take one symbol at a time.
static size_t batch_limit(const struct intake *intake)
{
    const struct model *model = intake->model;
    uint64_t half_life = (uint64_t)model->settings.half_life;
    if (!intake->learn)
        return BATCH_SYMBOLS;
    if (intake->request->totals || (intake->request->score && intake->using == USING_BIGRAM))
        return 1;
    if (half_life <= model->since_fade)
        return half_life ? 1 : BATCH_SYMBOLS;
    return MIN(BATCH_SYMBOLS, half_life - model->since_fade);
}

// Returns how many tokens are left once the ends of empty sequences are gone.
static size_t number_tokens(const struct intake *intake, struct token *tokens, size_t count,
                            symbol_id *ids)
{
    struct span texts[BATCH_SYMBOLS];
    bool open = intake->stream->sequence.length > 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct token token = tokens[i];
        texts[kept] = token_text(token);
        tokens[kept] = token;
        kept += open || token.text;
        open = token.text;
    }
    vocab_number(intake->model->vocab, texts, kept, intake->learn, ids);
    return kept;
}

void intake_tokens(struct intake *intake, struct token *tokens, size_t count,
                   const struct token *labels)
{
    symbol_id ids[BATCH_SYMBOLS];
    for (size_t at = 0, taken; at < count; at += taken) {
        taken = MIN(count - at, batch_limit(intake));
        struct batch batch = {.tokens = tokens + at,
                              .ids = ids,
                              .count = number_tokens(intake, tokens + at, taken, ids),
                              .labels = labels ? labels + at : NULL};
        if (batch.count)
            intake_batch(intake, &intake->stream->sequence, &batch);
    }
}

// Small enough that the tokens stay in the processor's cache.
enum { PIECE_BYTES = 8192 };

void intake_text(struct intake *intake, struct span text)
{
    if (intake->stream->log) {
        log_source_feed(intake, text);
        return;
    }
    struct token_list list = {0};
    if (intake->stream->sequence.length)
        tokenizer_continue(intake->stream->tokenizer);
    for (size_t at = 0; at < text.size; at += PIECE_BYTES) {
        tokenizer_feed(intake->stream->tokenizer, span_slice(text, at, PIECE_BYTES), &list);
        intake_tokens(intake, list.tokens.items, list.tokens.count, NULL);
        token_list_clear(&list);
    }
    token_list_free(&list);
}

void intake_flush(struct intake *intake)
{
    if (intake->stream->log) {
        log_source_flush(intake);
        return;
    }
    struct token_list list = {0};
    tokenizer_flush(intake->stream->tokenizer, &list);
    intake_tokens(intake, list.tokens.items, list.tokens.count, NULL);
    token_list_free(&list);
}

void intake_cut(struct intake *intake, struct sequence *sequence)
{
    if (sequence->watched)
        watch_cut(intake, sequence);
    follow_cut(intake, sequence);
    model_cut(intake->model, &sequence->cursor);
    sequence_clear(sequence);
}

void intake_close(struct intake *intake, bool ended)
{
    if (intake->stream->log)
        log_source_close(intake, ended);
    if (ended)
        intake_tokens(intake, &(struct token){0}, 1, NULL);
    else
        intake_cut(intake, &intake->stream->sequence);
}

void intake_alert(struct intake *intake, struct span alert)
{
    intake->model->alerts++;
    pack_raw(list_item(&intake->report.alerts), alert);
    if (intake->publish)
        intake->publish(intake->context, alert);
}
