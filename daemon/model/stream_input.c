#include "daemon/model/stream_input.h"

#include "daemon/model/detector/policy.h"
#include "daemon/model/detector/series/checks.h"
#include "daemon/model/follow.h"
#include "daemon/model/keyed.h"
#include "daemon/model/open_keys.h"
#include "daemon/model/pipeline.h"
#include "daemon/model/routing.h"

// A timer that is this late means that we were not listening, not that the log was silent.
enum { LATE_MILLISECONDS = 60 * 1000 };

bool stream_check_text(const struct model *model, const struct stream *stream, size_t erase,
                       struct span text, bool last, struct status *status)
{
    const struct source_ops *source = model->source.ops;
    void *input = stream ? stream->input : source->open(model->source.state);
    if (source->refresh)
        source->refresh(input, model->source.state);
    bool valid = source->check(input, erase, text, last, status);
    if (!stream)
        source->close(input);
    return valid;
}

// Returns how many tokens are left once the ends of empty sequences are gone.
static size_t number_tokens(const struct ingest *ingest, bool open, struct token *tokens,
                            size_t count, symbol_id *ids)
{
    struct span texts[BATCH_SYMBOLS];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct token token = tokens[i];
        texts[kept] = token_text(token);
        tokens[kept] = token;
        kept += open || token.text;
        open = token.text;
    }
    if (!model_format(ingest->model).family)
        vocab_number(ingest->model->vocab, texts, kept, ingest->learn, ids);
    else
        for (size_t i = 0; i < kept; i++)
            ids[i] = tokens[i].text ? SYMBOL_UNKNOWN : SYMBOL_END;
    return kept;
}

// The first numbers that a model learns set its width.
static void gather_values(const struct ingest *ingest, struct batch *batch, double_array *values)
{
    struct value_format *format = ingest->model->hidden->format;
    uint32_t width = format->width;
    for (size_t i = 0; !width && i < batch->count; i++)
        width = token_width(batch->tokens[i]);
    if (ingest->learn)
        format->width = width;
    batch->width = MAX(width, 1);
    ARRAY_RESERVE(*values, batch->count * batch->width);
    for (size_t i = 0; i < batch->count; i++)
        token_numbers(batch->tokens[i], batch->width, values->items + i * batch->width);
    batch->values = values->items;
}

static void feed_sequence(struct ingest *ingest, struct sequence *sequence, struct token *tokens,
                          size_t count, const struct token *labels)
{
    symbol_id ids[BATCH_SYMBOLS];
    double_array values = {0};
    for (size_t at = 0, taken; at < count; at += taken) {
        taken = MIN(count - at, pipeline_batch_limit(ingest));
        struct batch batch = {.tokens = tokens + at,
                              .ids = ids,
                              .count =
                                  number_tokens(ingest, sequence->length, tokens + at, taken, ids),
                              .labels = labels ? labels + at : NULL};
        if (model_format(ingest->model).family)
            gather_values(ingest, &batch, &values);
        if (batch.count)
            pipeline_batch(ingest, sequence, &batch);
    }
    ARRAY_FREE(values);
}

void stream_feed_tokens(struct ingest *ingest, struct token *tokens, size_t count,
                        const struct token *labels)
{
    feed_sequence(ingest, &ingest->stream->sequence, tokens, count, labels);
}

static void feed_open_key(struct ingest *ingest, struct open_key *entry, struct token *tokens,
                          size_t count, const struct token *labels)
{
    ingest->key = registry_name(&ingest->stream->open_keys->keys, entry->number);
    feed_sequence(ingest, &entry->sequence, tokens, count, labels);
    ingest->key = (struct span){0};
}

static void close_key(struct ingest *ingest, struct open_key *entry)
{
    pipeline_cut(ingest, &entry->sequence);
    open_keys_remove(ingest->stream->open_keys, entry);
}

void stream_feed_key(struct ingest *ingest, struct span key, struct token *tokens, size_t count,
                     const struct token *labels)
{
    struct stream *stream = ingest->stream;
    if (!stream->open_keys)
        stream->open_keys = open_keys_new();
    struct open_key *entry = open_keys_add(stream->open_keys, key);
    feed_open_key(ingest, entry, tokens, count, labels);
    if (entry->sequence.length)
        open_keys_account(stream->open_keys, entry);
    else
        close_key(ingest, entry);
}

static void close_keys(struct ingest *ingest, bool ended)
{
    struct stream *stream = ingest->stream;
    for (struct open_key *entry = TAILQ_FIRST(&stream->open_keys->all), *next; entry;
         entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (ended)
            feed_open_key(ingest, entry, &(struct token){0}, 1, NULL);
        close_key(ingest, entry);
    }
    open_keys_free(stream->open_keys);
    stream->open_keys = NULL;
}

static void read_input(struct ingest *ingest, enum scan_mode mode, struct span text)
{
    struct stream *stream = ingest->stream;
    struct scan scan = {mode, text, .learn = ingest->learn, .continues = stream->sequence.length};
    while (ingest->model->source.ops->next(stream->input, &scan)) {
        struct token *tokens = scan.list.tokens.items;
        if (!stream->keyed) {
            stream_feed_tokens(ingest, tokens, scan.list.tokens.count, NULL);
            continue;
        }
        ingest->sink->keyed += scan.event.key.size > 0;
        route_event(ingest, tokens[0], &scan.event);
        if (mode == SCAN_TEXT)
            stream->keyed->options = ingest->options.watch;
    }
    token_list_free(&scan.list);
}

void stream_feed_text(struct ingest *ingest, struct span text)
{
    struct keyed *keyed = text.size ? ingest->stream->keyed : NULL;
    // An event that waits for more lines keeps the options with which it came.
    if (keyed && !ingest->model->source.ops->waits(ingest->stream->input))
        keyed->options = ingest->options.watch;
    read_input(ingest, SCAN_TEXT, text);
    if (keyed) {
        keyed->options = ingest->options.watch;
        keyed->fed = ingest->now;
    }
}

void stream_flush(struct ingest *ingest)
{
    read_input(ingest, SCAN_FLUSH, span_of(""));
}

void stream_close(struct ingest *ingest, bool ended)
{
    struct stream *stream = ingest->stream;
    if (stream->keyed) {
        route_close_until(ingest, INT64_MAX, ended ? CLOSE_BY_CLIENT : CLOSE_CUT);
        stream->keyed->clock = (struct log_clock){0};
        monitor_clear(&stream->keyed->monitor);
    }
    if (stream->open_keys)
        close_keys(ingest, ended);
    if (ended)
        stream_feed_tokens(ingest, &(struct token){0}, 1, NULL);
    else
        pipeline_cut(ingest, &stream->sequence);
    if (ingest->model->policy)
        policy_close(ingest);
}

void stream_tick(struct ingest *ingest)
{
    const struct keyed *keyed = ingest->stream->keyed;
    if (!keyed)
        return;
    int64_t idle_since = log_clock_read(&keyed->clock, ingest->now) -
                         keyed_idle_milliseconds(&ingest->model->settings);
    route_close_until(ingest, idle_since - LATE_MILLISECONDS, CLOSE_CUT);
    if (keyed_check_deadline(keyed) < ingest->now - LATE_MILLISECONDS)
        checks_skip(ingest, log_clock_read(&keyed->clock, ingest->now));
    if (keyed_release_time(keyed) <= ingest->now)
        read_input(ingest, SCAN_RELEASE, span_of(""));
    route_close_until(ingest, idle_since, CLOSE_BY_LOG);
    checks_tick(ingest, log_clock_read(&keyed->clock, ingest->now));
}

void stream_begin(struct ingest *ingest)
{
    if (ingest->options.decode && !ingest->stream->keyed)
        follow_begin(ingest, &ingest->stream->sequence);
}

// What the stream held is learned, and learning stops there. Its context goes on in memory.
static void pause_learning(struct ingest *ingest)
{
    struct sequence *sequence = &ingest->stream->sequence;
    stream_flush(ingest);
    if (ingest->stream->keyed || ingest->stream->open_keys || sequence->window)
        stream_close(ingest, false);
    model_cut(ingest->model, &sequence->cursor);
    sequence->label_plus_one = 0;
}

// Nothing that came during the pause may stay, since the stream is stored again from here on.
static void resume_learning(struct ingest *ingest)
{
    stream_flush(ingest);
    stream_close(ingest, false);
}

void stream_set_learning(struct ingest *ingest, bool learn)
{
    struct stream *stream = ingest->stream;
    if (stream->begun && ingest->learn != learn)
        (learn ? resume_learning : pause_learning)(ingest);
    ingest->learn = learn;
    stream->paused = !learn;
    stream->begun = true;
}
