#include "daemon/model/model.h"

#include <math.h>

enum { SAMPLE_SYMBOLS = 4, SAMPLE_GAP = 16 };

struct part model_part(const struct model *model, struct span tag)
{
    ARRAY_EACH (part, model->parts)
        if (span_equal(tag, span_of(part->ops->tag)))
            return *part;
    return (struct part){0};
}

// Scores a few symbols from the middle, since requests tend to start where sequences do.
static void sample_surprise(struct model *model, struct context context, const symbol_id *ids,
                            size_t count)
{
    double probs[SAMPLE_SYMBOLS];
    size_t taken = MIN(count, SAMPLE_SYMBOLS), first = (count - taken) / 2;
    context_push(&context, ids, first);
    ngram_estimator.score(model->counts, &context, ids + first, taken, probs);
    for (size_t i = 0; i < taken; i++) {
        if (ids[first + i] != SYMBOL_END && probs[i] > 0) {
            model->sampled_bits -= log2(probs[i]);
            model->sampled_symbols++;
        }
    }
    model->next_sample = model->observed + SAMPLE_GAP;
}

static void learn_hidden(struct model *model, struct cursor *cursor, const struct batch *batch)
{
    if (model->hidden->kind->learn)
        model->hidden->kind->learn(model->hidden, &cursor->track, batch);
    size_t symbols = 0;
    for (size_t i = 0; i < batch->count; i++)
        symbols += batch->ids[i] != SYMBOL_END;
    model->observed += symbols;
    model->since_fade += symbols;
}

// Until a number has come, there is no width for missing ones to have.
void model_learn_values(struct model *model, struct cursor *cursor, const struct batch *batch)
{
    if (model_format(model).width)
        learn_hidden(model, cursor, batch);
}

void model_learn(struct model *model, struct cursor *cursor, const symbol_id *ids, size_t count,
                 double *probs)
{
    if (model->observed >= model->next_sample)
        sample_surprise(model, cursor->context, ids, count);
    counts_learn(model->counts, &cursor->context, ids, count, probs);
    learn_hidden(model, cursor, &(struct batch){.ids = ids, .count = count});
}

void model_cut(struct model *model, struct cursor *cursor)
{
    if (cursor->track)
        model->hidden->kind->cut(model->hidden, cursor->track);
    cursor_free(cursor);
}

symbol_id *model_identity_map(const struct model *model)
{
    symbol_id *to = mem_new(vocab_limit(model->vocab), sizeof *to);
    for (symbol_id id = 0; id < vocab_limit(model->vocab); id++)
        to[id] = id;
    return to;
}

bool model_check_merge(const struct model *into, const struct model *from, struct status *status)
{
    const struct settings *ours = &into->settings, *theirs = &from->settings;
    uint32_t width = model_format(into).width, other = model_format(from).width;
    const char *differs = ours->tokens != theirs->tokens       ? "tokens"
                          : ours->emission != theirs->emission ? "emission"
                          : width && other && width != other   ? "width"
                          : ours->order != theirs->order       ? "order"
                          : ours->labelled != theirs->labelled ? "labelled"
                                                               : NULL;
    if (differs)
        return FAIL(status, BAD_REQUEST, "models that differ in `%s` cannot be merged", differs);
    return hidden_check_merge(into->hidden, from->hidden, status);
}

// What each symbol of `from` is in `into`, to which those that it lacks are added. For free().
static symbol_id *merge_symbols(struct model *into, const struct model *from)
{
    symbol_id *to = mem_new(vocab_limit(from->vocab), sizeof *to);
    for (symbol_id id = 0; id < vocab_limit(from->vocab); id++)
        to[id] = SYMBOL_UNKNOWN;
    if (into->source.ops->match)
        into->source.ops->match(into->source.state, from->source.state, to);
    for (symbol_id id = 0; id < vocab_limit(from->vocab); id++)
        if (to[id] == SYMBOL_UNKNOWN && vocab_has(from->vocab, id))
            to[id] = vocab_add(into->vocab, vocab_text(from->vocab, id));
    return to;
}

const char *model_merge(struct model *into, struct model *from)
{
    symbol_id *to = merge_symbols(into, from);
    struct symbol_map map = {to, vocab_limit(from->vocab)};
    ARRAY_EACH (part, into->parts) {
        struct part other = model_part(from, span_of(part->ops->tag));
        if (other.state && part->ops->merge)
            part->ops->merge(part->state, other.state, map);
    }
    const char *outcome = hidden_merge(into->hidden, from->hidden, map);
    if (model_format(from).width)
        into->hidden->format->width = model_format(from).width;
    into->observed += from->observed;
    into->faded |= from->faded;
    free(to);
    return outcome;
}

size_t model_bytes(const struct model *model)
{
    size_t bytes = sizeof *model + model->settings.given.size + vocab_bytes(model->vocab) +
                   registry_bytes(&model->streams) + model->stream_bytes;
    ARRAY_EACH (part, model->parts)
        bytes += part->ops->bytes ? part->ops->bytes(part->state) : 0;
    return bytes;
}

size_t model_growth(const struct model *model, struct amount amount)
{
    size_t bytes = vocab_growth(model->vocab, amount.new_symbols, amount.text_bytes);
    ARRAY_EACH (part, model->parts)
        bytes += part->ops->growth ? part->ops->growth(part->state, amount) : 0;
    return bytes;
}

double model_peak_work(const struct model *model, struct amount amount)
{
    enum { PER_FADED_BYTE = 40, PER_EMISSION = 8, ROUND_SYMBOLS = 1 << 14 };
    // Tables that grow are hashed again.
    double work = (double)model_growth(model, amount) / 2;
    uint64_t half_life = (uint64_t)model->settings.half_life;
    if (half_life && model->since_fade + amount.symbols >= half_life)
        work += (double)model_bytes(model) * PER_FADED_BYTE;
    if (model->hidden->kind->replay_work)
        work += model->hidden->kind->replay_work(model->hidden, amount.symbols);
    // Now and then a learner copies its statistics, and tries other states on its history.
    double states = model->hidden->kind->learn ? hidden_state_count(model->hidden) : 0;
    return work +
           states * (states * ROUND_SYMBOLS + (double)vocab_limit(model->vocab) * PER_EMISSION);
}
