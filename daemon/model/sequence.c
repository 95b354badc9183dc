#include "daemon/model/sequence.h"

#include "daemon/math/hmm/moments.h"
#include "daemon/model/detector/window.h"

enum { VERSION = 2 };

void sequence_unfollow(struct sequence *sequence)
{
    filter_free(sequence->filter);
    decoder_free(sequence->decoder);
    sequence->filter = NULL;
    sequence->decoder = NULL;
    sequence->states = 0;
}

void sequence_clear(struct sequence *sequence)
{
    sequence_unfollow(sequence);
    cursor_free(&sequence->cursor);
    window_free(sequence->window);
    ARRAY_FREE(sequence->recent);
    ARRAY_FREE(sequence->recent_values);
    *sequence = (struct sequence){0};
}

static void keep_recent(id_array *recent, const symbol_id *ids, size_t count)
{
    size_t added = MIN(count, RECENT_SYMBOLS), kept = MIN(recent->count, RECENT_SYMBOLS - added);
    if (kept < recent->count)
        mem_move(recent->items, recent->items + recent->count - kept, kept * sizeof *ids);
    recent->count = kept;
    ARRAY_APPEND(*recent, ids + count - added, added);
}

static size_t recent_width(const struct sequence *sequence)
{
    return sequence->recent.count ? sequence->recent_values.count / sequence->recent.count : 0;
}

// Keeps those of the batch's last `count` vectors that `keep_recent` is about to keep.
static void keep_recent_values(struct sequence *sequence, const struct batch *batch, size_t count)
{
    double_array *values = &sequence->recent_values;
    size_t width = batch->width, added = MIN(count, RECENT_SYMBOLS) * width;
    if (recent_width(sequence) != width)
        sequence->recent.count = values->count = 0;
    size_t dropped = values->count - MIN(values->count, RECENT_SYMBOLS * width - added);
    ARRAY_DROP(*values, dropped);
    ARRAY_APPEND(*values, batch->values + batch->count * width - added, added);
}

void sequence_push(struct sequence *sequence, const struct model *model, const struct batch *batch)
{
    const symbol_id *ids = batch->ids;
    size_t count = batch->count, start = count;
    while (start && ids[start - 1] != SYMBOL_END)
        start--;
    if (start)
        sequence->length = sequence->recent.count = 0;
    sequence->length += count - start;
    context_push(&sequence->context, ids, count);
    if (!model->hidden->kind->open_alphabet)
        return;
    if (batch->values)
        keep_recent_values(sequence, batch, count - start);
    keep_recent(&sequence->recent, ids + start, count - start);
}

struct corpus sequence_recent(const struct sequence *sequence, const struct model *model)
{
    struct corpus corpus = {0};
    if (recent_width(sequence)) {
        corpus_add_values(&corpus, sequence->recent_values.items, sequence->recent.count,
                          (uint32_t)recent_width(sequence));
        return corpus;
    }
    ARRAY_EACH (id, sequence->recent) {
        struct span text = vocab_text(model->vocab, *id); // missing, if it was not learned
        corpus_add_tokens(&corpus, &(struct token){text.data, (uint32_t)text.size, 0}, 1);
    }
    return corpus;
}

struct filter *sequence_filter(const struct sequence *sequence, struct model *model,
                               bool skip_unknown)
{
    uint32_t states = hidden_state_count(model->hidden);
    if (sequence->filter && sequence->states == states)
        return filter_copy(sequence->filter);
    struct filter *filter = filter_new(states);
    struct corpus recent = sequence_recent(sequence, model);
    struct evidence evidence = hidden_evidence(model->hidden, &recent, skip_unknown);
    filter_push(filter, hidden_chain(model->hidden), evidence, NULL);
    evidence_free(&evidence);
    corpus_free(&recent);
    return filter;
}

void sequence_prune(struct sequence *sequence, struct symbol_map map)
{
    context_prune(&sequence->context, map);
    cursor_prune(&sequence->cursor, map);
    ARRAY_EACH (id, sequence->recent)
        *id = symbol_mapped(map, *id);
    if (sequence->window)
        window_prune(sequence->window, map);
}

size_t sequence_bytes(const struct sequence *sequence)
{
    return cursor_bytes(&sequence->cursor) + ARRAY_BYTES(sequence->recent) +
           ARRAY_BYTES(sequence->recent_values) +
           (sequence->filter ? filter_bytes(sequence->filter) : 0) +
           (sequence->decoder ? decoder_bytes(sequence->decoder) : 0) +
           (sequence->window ? window_bytes(sequence->window) : 0);
}

void sequence_save(const struct sequence *sequence, struct writer *writer)
{
    write_section(writer, "sequence", VERSION);
    context_save(&sequence->context, writer);
    cursor_save(&sequence->cursor, writer);
    write_uint(writer, sequence->length);
    write_uint(writer, sequence->recent.count);
    ARRAY_EACH (id, sequence->recent)
        write_uint(writer, *id);
    write_uint(writer, sequence->label_plus_one);
    write_uint(writer, sequence->first_line);
    write_uint(writer, sequence->unknown);
    write_double(writer, sequence->log_prob);
    write_uint(writer, sequence->states);
    if (sequence->filter)
        filter_save(sequence->filter, writer);
    if (sequence->decoder)
        decoder_save(sequence->decoder, writer);
    write_uint(writer, sequence->window != NULL);
    if (sequence->window)
        window_save(sequence->window, writer);
    write_uint(writer, recent_width(sequence));
    numbers_save(sequence->recent_values, writer);
    if (sequence->cursor.track)
        track_save_numbers(sequence->cursor.track, writer);
}

static void load_numbers(struct sequence *sequence, struct value_format format,
                         struct reader *reader)
{
    size_t width = read_below(reader, format.family ? MAX_WIDTH + 1 : 1);
    numbers_load(&sequence->recent_values, sequence->recent.count * width, reader);
    if (sequence->cursor.track)
        track_load_numbers(sequence->cursor.track, reader, format.width);
}

static struct sequence load(struct reader *reader, const struct model *model, bool by_client_key)
{
    const uint64_t any = UINT64_C(1) << 32;
    uint32_t states = hidden_state_count(model->hidden);
    struct value_format format = model_format(model);
    if (format.family && model->hidden->kind->learn) // a track must suit the learner
        format.width = hidden_table(model->hidden)->width;
    unsigned version = read_section(reader, "sequence", VERSION);
    struct sequence sequence = {.context = context_load(reader, any),
                                .by_client_key = by_client_key};
    sequence.cursor = cursor_load(reader, format.width ? 1 : vocab_limit(model->vocab),
                                  model->hidden->kind->learn);
    sequence.length = (uint64_t)read_number(reader);
    for (uint32_t left = read_below(reader, RECENT_SYMBOLS + 1); left; left--)
        ARRAY_PUSH(sequence.recent, read_below(reader, any));
    sequence.label_plus_one =
        read_below(reader, model->hidden->kind->learn_labels ? states + 1 : 1);
    sequence.first_line = read_below(reader, any);
    sequence.unknown = read_uint(reader);
    sequence.log_prob = read_double(reader);
    sequence.states = read_below(reader, states + 1);
    if (sequence.states)
        sequence.filter = filter_load(reader, sequence.states);
    if (sequence.states && sequence_has_decoder(&sequence, model))
        sequence.decoder = decoder_load(reader, sequence.states, (uint32_t)model->settings.max_lag);
    if (read_bool(reader) && reader_require(reader, model->policy))
        sequence.window = window_load(reader, model->vocab);
    if (version > 1 || !reader_require(reader, !format.family))
        load_numbers(&sequence, format, reader);
    return sequence;
}

struct sequence sequence_load(struct reader *reader, const struct model *model)
{
    return load(reader, model, false);
}

struct sequence sequence_load_by_key(struct reader *reader, const struct model *model)
{
    return load(reader, model, true);
}
