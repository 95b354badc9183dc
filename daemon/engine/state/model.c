#include "daemon/engine/state/model.h"

#include <math.h>

#include "daemon/engine/state/producer.h"
#include "daemon/engine/state/stream.h"
#include "daemon/engine/watch/log_source.h"
#include "daemon/engine/watch/watch.h"

enum { SAMPLE_SYMBOLS = 4, SAMPLE_GAP = 16 };

// Where symbols are completed from held text, the first keystroke must not wait for an index.
static void index_prefixes(struct model *model)
{
    enum tokens kind = model_tokens(model);
    if (kind == TOKENS_SYMBOLS || kind == TOKENS_WORDS || kind == TOKENS_LINES)
        counts_spell(model->counts, model->vocab);
}

struct model *model_new(const struct settings *settings, struct status *status)
{
    struct model *model = NEW(struct model);
    model->settings = *settings;
    model->settings_text = settings_own(&model->settings);
    model->vocab = vocab_new();
    model->counts = counts_new((unsigned)settings->order);
    index_prefixes(model);
    model->rng.state = (uint64_t)settings->seed;
    if (settings->watch)
        model->watcher = watcher_new(&model->settings);
    bool valid = hidden_init(&model->hidden, settings, model->vocab) ||
                 FAIL(status, BAD_REQUEST, "the given HMM is damaged");
    if (valid && settings->tokens == TOKENS_LOG)
        valid = (model->templates = templates_new(&model->settings, status)) != NULL;
    if (valid)
        return model;
    model_free(model);
    return NULL;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    for (struct stream *stream = LIST_FIRST(&model->all_streams), *next; stream; stream = next) {
        next = LIST_NEXT(stream, link);
        stream_free(stream);
    }
    struct producer *producer;
    for (size_t at = 0; (producer = registry_next(&model->producers, &at));)
        producer_free(producer);
    registry_free(&model->streams);
    registry_free(&model->producers);
    watcher_free(model->watcher);
    templates_free(model->templates);
    hidden_free(&model->hidden);
    counts_free(model->counts);
    vocab_free(model->vocab);
    free(model->settings_text);
    free(model);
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

void model_learn(struct model *model, struct cursor *cursor, const symbol_id *ids, size_t count,
                 double *probs)
{
    if (model->observed >= model->next_sample)
        sample_surprise(model, cursor->context, ids, count);
    counts_learn(model->counts, &cursor->context, ids, count, probs);
    if (model->hidden.learner) {
        if (!cursor->track)
            cursor->track = track_new();
        learner_observe(model->hidden.learner, cursor->track, ids, count);
    }
    size_t symbols = 0;
    for (size_t i = 0; i < count; i++)
        symbols += ids[i] != SYMBOL_END;
    model->observed += symbols;
    model->since_fade += symbols;
}

void model_cut(struct model *model, struct cursor *cursor)
{
    if (cursor->track)
        learner_cut(model->hidden.learner, cursor->track);
    cursor_free(cursor);
}

symbol_id *model_identity_map(const struct model *model)
{
    symbol_id *to = mem_new(vocab_limit(model->vocab), sizeof *to);
    for (symbol_id id = 0; id < vocab_limit(model->vocab); id++)
        to[id] = id;
    return to;
}

static void prune_streams(struct model *model, struct symbol_map map)
{
    struct stream *stream;
    LIST_FOREACH (stream, &model->all_streams, link)
        stream_prune(stream, map);
}

void model_prune_buffers(struct model *model, struct symbol_map map)
{
    prune_streams(model, map);
    if (model->hidden.learner)
        learner_purge(model->hidden.learner);
}

void model_remove_symbols(struct model *model, struct symbol_map map)
{
    prune_streams(model, map);
    if (model->hidden.learner)
        learner_renumber(model->hidden.learner, map);
    if (model->watcher)
        watcher_prune(model->watcher, map);
    if (model->templates)
        templates_prune(model->templates, map);
    for (symbol_id id = 0; id < map.count; id++)
        if (map.to[id] == SYMBOL_UNKNOWN)
            vocab_remove(model->vocab, id);
}

// This visits every stream, so it waits until a quarter of the vocabulary can go.
static void remove_faded_symbols(struct model *model)
{
    if (counts_vocabulary(model->counts) >= vocab_count(model->vocab) * 0.75)
        return;
    symbol_id *to = model_identity_map(model);
    for (symbol_id id = 0; id < vocab_limit(model->vocab); id++)
        if (!counts_of(model->counts, id))
            to[id] = SYMBOL_UNKNOWN;
    model_remove_symbols(model, (struct symbol_map){to, vocab_limit(model->vocab)});
    free(to);
}

void model_fade(struct model *model)
{
    counts_fade(model->counts, &model->rng);
    if (model->hidden.tagger)
        tagger_fade(model->hidden.tagger, &model->rng);
    if (model->watcher)
        watcher_fade(model->watcher);
    if (!model->templates) // which keep their numbers for good
        remove_faded_symbols(model);
    model->since_fade = 0;
    model->faded = true;
}

bool model_check_merge(const struct model *into, const struct model *from, struct status *status)
{
    const struct settings *ours = &into->settings, *theirs = &from->settings;
    const char *differs = ours->tokens != theirs->tokens       ? "tokens"
                          : ours->order != theirs->order       ? "order"
                          : ours->labelled != theirs->labelled ? "labelled"
                                                               : NULL;
    if (differs)
        return FAIL(status, BAD_REQUEST, "models that differ in `%s` cannot be merged", differs);
    return hidden_check_merge(&into->hidden, &from->hidden, status);
}

const char *model_merge(struct model *into, struct model *from)
{
    symbol_id *to = model_identity_map(from);
    struct symbol_map map = {to, vocab_limit(from->vocab)};
    if (into->templates)
        templates_merge(into, from, to);
    for (symbol_id id = 0; !into->templates && id < map.count; id++)
        to[id] = vocab_has(from->vocab, id) ? vocab_add(into->vocab, vocab_text(from->vocab, id))
                                            : SYMBOL_UNKNOWN;
    counts_merge(into->counts, from->counts, map);
    if (into->watcher && from->watcher)
        watcher_merge(into->watcher, from->watcher, map);
    const char *outcome = hidden_merge(&into->hidden, &from->hidden, map);
    into->observed += from->observed;
    into->faded |= from->faded;
    free(to);
    return outcome;
}

size_t model_growth(const struct model *model, size_t symbols, size_t new_symbols,
                    size_t text_bytes)
{
    size_t bytes = counts_growth(model->counts, symbols, new_symbols) +
                   vocab_growth(model->vocab, new_symbols, text_bytes);
    if (model->hidden.learner)
        bytes += learner_growth(model->hidden.learner, new_symbols);
    if (model->hidden.tagger)
        bytes += tagger_growth(model->hidden.tagger, symbols, text_bytes);
    return bytes;
}

static size_t model_bytes(const struct model *model)
{
    return sizeof *model + model->settings.given.size + vocab_bytes(model->vocab) +
           counts_bytes(model->counts) + hidden_bytes(&model->hidden) + model->client_bytes +
           registry_bytes(&model->streams) + registry_bytes(&model->producers) +
           (model->templates ? templates_bytes(model->templates) : 0) +
           (model->watcher ? watcher_bytes(model->watcher) : 0);
}

struct model_figures model_measure(const struct model *model)
{
    return (struct model_figures){
        .observed = model->observed,
        .vocabulary = counts_vocabulary(model->counts),
        .ngrams = counts_ngrams(model->counts),
        .streams = registry_count(&model->streams),
        .memory_bytes = model_bytes(model),
        .alerts = model->alerts,
        .sampled_symbols = model->sampled_symbols,
        .sampled_bits = (uint64_t)fmax(0, model->sampled_bits),
    };
}

void model_save(const struct model *model, bool data, struct writer *writer)
{
    settings_save(&model->settings, writer);
    write_uint(writer, data);
    if (!data)
        return;
    write_uint(writer, model->rng.state);
    write_uint(writer, model->observed);
    write_uint(writer, model->since_fade);
    write_uint(writer, model->faded);
    vocab_save(model->vocab, writer);
    counts_save(model->counts, writer);
    hidden_save(&model->hidden, writer);
    if (model->templates)
        templates_save(model->templates, writer);
    if (model->watcher)
        watcher_save(model->watcher, writer);
}

static void load_data(struct model *model, struct reader *reader)
{
    model->rng.state = read_uint(reader);
    model->observed = read_uint(reader);
    model->since_fade = read_uint(reader);
    model->faded = read_bool(reader);
    vocab_free(model->vocab);
    model->hidden.vocab = model->vocab = vocab_load(reader);
    counts_free(model->counts);
    model->counts = counts_load(reader, vocab_limit(model->vocab));
    if (reader_require(reader,
                       model->counts && counts_order(model->counts) == model->settings.order))
        index_prefixes(model);
    hidden_load(&model->hidden, reader);
    if (model->templates && !reader->failed)
        templates_load(model, reader);
    if (model->watcher && !reader->failed)
        watcher_load(model, reader);
}

struct model *model_load(struct reader *reader)
{
    struct status ignored;
    struct settings settings = settings_load(reader);
    struct model *model = reader->failed ? NULL : model_new(&settings, &ignored);
    if (model && read_bool(reader))
        load_data(model, reader);
    if (reader_require(reader, model))
        return model;
    model_free(model);
    return NULL;
}
