#include "daemon/model/pipeline.h"

#include "daemon/model/detector/policy.h"
#include "daemon/model/detector/readings.h"
#include "daemon/model/follow.h"
#include "daemon/model/predictor/predictor.h"
#include "daemon/model/pruning.h"
#include "daemon/model/shell/line_history.h"

static enum scoring_stage scoring_stage(const struct ingest *ingest)
{
    if (!ingest->options.score && !ingest->options.totals)
        return SCORED_NEVER;
    enum scoring_stage stage = ingest->options.predictor->stage;
    bool learns_at_once = ingest->learn && !ingest->model->policy;
    return stage == SCORED_WHILE_LEARNING && !learns_at_once ? SCORED_APART : stage;
}

// Batches stop where the counts fade. Scores that must see each earlier symbol learned, and have
// no quicker way, take one symbol at a time.
size_t pipeline_batch_limit(const struct ingest *ingest)
{
    const struct model *model = ingest->model;
    const struct ingest_options *options = &ingest->options;
    uint64_t half_life = (uint64_t)model->settings.half_life;
    if (!ingest->learn)
        return BATCH_SYMBOLS;
    if (options->totals || (options->score && options->predictor->stage == SCORED_APART))
        return 1;
    if (half_life <= model->since_fade)
        return half_life ? 1 : BATCH_SYMBOLS;
    return MIN(BATCH_SYMBOLS, half_life - model->since_fade);
}

static void learn_batch(struct ingest *ingest, struct sequence *sequence, const struct batch *batch,
                        double *probs)
{
    struct model *model = ingest->model;
    if (batch->values && model->policy)
        readings_judge(ingest, sequence, batch);
    if (batch->values && ingest->learn)
        model_learn_values(model, &sequence->cursor, batch);
    else if (model->policy && !batch->values)
        policy_batch(ingest, sequence, batch);
    else if (ingest->learn)
        model_learn(model, &sequence->cursor, batch->ids, batch->count, probs);
    if (!ingest->learn)
        return;
    if (model->hidden->kind->learn_labels)
        model->hidden->kind->learn_labels(model->hidden, &sequence->label_plus_one, batch);
    if (model->line_history)
        line_history_push(model->line_history, batch->ids, batch->count, ingest->options.place);
    if (ingest->stream->recency)
        recency_push(ingest->stream->recency, batch->ids, batch->count);
}

static void add_totals(struct sink *sink, struct sequence *sequence, const struct batch *batch,
                       const double *probs, const bool *unknown)
{
    uint64_t length = sequence->length;
    for (size_t start = 0, stop = 0; start < batch->count; start = stop) {
        if (length == 0) {
            sequence->first_line = batch->tokens[start].line;
            sequence->unknown = 0;
            sequence->log_prob = 0;
        }
        for (; stop < batch->count && batch->ids[stop] != SYMBOL_END; stop++, length++)
            sequence->unknown += unknown[stop];
        bool ends = stop < batch->count;
        stop += ends;
        sequence->log_prob += (batch->values ? log_sum : log_product)(probs + start, stop - start);
        if (ends) {
            sink->total(sink, (struct total){sequence->first_line, length, sequence->unknown,
                                             sequence->log_prob});
            length = 0;
        }
    }
}

static void advance(struct ingest *ingest, struct sequence *sequence, const struct batch *batch)
{
    struct model *model = ingest->model;
    size_t symbols = 0;
    for (size_t i = 0; i < batch->count; i++)
        symbols += batch->ids[i] != SYMBOL_END;
    ingest->sink->accepted += symbols;
    ingest->stream->position += symbols;
    sequence_push(sequence, model, batch);
    if (ingest->learn && model->settings.half_life &&
        model->since_fade >= (uint64_t)model->settings.half_life)
        model_fade(model);
}

void pipeline_batch(struct ingest *ingest, struct sequence *sequence, const struct batch *batch)
{
    const struct ingest_options *options = &ingest->options;
    const bool totals = options->totals;
    const struct predictor *predictor = options->predictor;
    enum scoring_stage stage = scoring_stage(ingest);
    double probs[BATCH_SYMBOLS];
    bool unknown[BATCH_SYMBOLS];
    if (totals)
        predictor->find_unknown(ingest->model, batch, unknown);
    follow_batch(ingest, sequence, batch, stage == SCORED_WHILE_FOLLOWING ? probs : NULL);
    if (stage == SCORED_APART) {
        struct context context = sequence->context;
        predictor->estimator->score(ingest->model->counts, &context, batch->ids, batch->count,
                                    probs);
    }
    learn_batch(ingest, sequence, batch, stage == SCORED_WHILE_LEARNING ? probs : NULL);
    if (ingest->sink->batch)
        ingest->sink->batch(ingest->sink, batch, options->score ? probs : NULL);
    if (totals)
        add_totals(ingest->sink, sequence, batch, probs, unknown);
    advance(ingest, sequence, batch);
}

void pipeline_cut(struct ingest *ingest, struct sequence *sequence)
{
    if (sequence->window)
        policy_cut(ingest, sequence);
    follow_cut(ingest, sequence);
    model_cut(ingest->model, &sequence->cursor);
    sequence_clear(sequence);
}
