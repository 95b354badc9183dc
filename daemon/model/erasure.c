#include "daemon/model/erasure.h"

#include <ctype.h>
#include <math.h>

#include "common/text/charset.h"
#include "daemon/model/keyed.h"
#include "daemon/model/open_keys.h"
#include "daemon/model/pruning.h"
#include "daemon/model/stream_input.h"

void erasure_free(struct erasure *erasure)
{
    ARRAY_FREE(erasure->runs);
    ARRAY_FREE(erasure->texts);
    token_list_free(&erasure->normal);
    secret_free(erasure->secret);
    ARRAY_FREE(erasure->holders);
    free(erasure->ids);
}

// A run is a sequence of the input, or a line of its text if line ends are symbols.
static void find_runs(struct erasure *erasure, const struct source_kind *kind)
{
    const struct corpus *input = erasure->input;
    symbol_id line_end = kind->has_line_symbol && erasure->text.size
                             ? vocab_find(input->symbols, span_of("\n"))
                             : SYMBOL_UNKNOWN;
    ARRAY_EACH (end, input->ends) {
        for (size_t at = end == input->ends.items ? 0 : end[-1]; at < *end; at++) {
            struct run run = {at, 0};
            for (; at < *end && input->ids.items[at] != line_end; at++)
                run.length++;
            if (run.length)
                ARRAY_PUSH(erasure->runs, run);
        }
    }
}

// Each run takes its own passes over the counts, but all single symbols share theirs.
static bool check_work(const struct erasure *erasure, const struct model *model,
                       struct status *status)
{
    double long_runs = 0, ngrams = (double)counts_ngrams(model->counts);
    ARRAY_EACH (run, erasure->runs)
        long_runs += run->length > 1;
    double most = floor(MAX_FORGET_VISITS / (ngrams + 100)) + 1;
    return long_runs <= most ||
           FAIL(status, TOO_LARGE,
                "the input has %.0f runs of several symbols, and a model of this size forgets %.0f "
                "at a time: send fewer",
                long_runs, most);
}

// Symbols hold a line in its normal form, and raw text holds it as it came.
static void add_line(struct erasure *erasure, struct span line)
{
    while (line.size && isspace((uint8_t)line.data[line.size - 1]))
        line.size--;
    while (line.size && !erasure->exact && isspace((uint8_t)*line.data))
        line = span_slice(line, 1, SIZE_MAX);
    if (!line.size)
        return;
    struct span normal = symbol_normalise(TOKENS_LINES, line, &erasure->normal);
    ARRAY_PUSH(erasure->texts, line);
    if (!span_equal(normal, line))
        ARRAY_PUSH(erasure->texts, normal);
}

// The secret is each line of the text, or else the symbol, if only one was given.
static void find_secret(struct erasure *erasure)
{
    struct span text = erasure->text;
    if (span_starts_with(text, span_of(BYTE_ORDER_MARK)))
        text = span_slice(text, strlen(BYTE_ORDER_MARK), SIZE_MAX);
    for (size_t at = 0, start = 0; at <= text.size; at++) {
        if (at < text.size && text.data[at] != '\n' && text.data[at] != '\r')
            continue;
        add_line(erasure, span_slice(text, start, at - start));
        start = at + 1;
    }
    if (!erasure->text.size && erasure->input->ids.count == 1)
        ARRAY_PUSH(erasure->texts, vocab_text(erasure->input->symbols, 0));
    erasure->secret = secret_new(erasure->texts.items, erasure->texts.count, erasure->exact);
}

// Returns how many of them are more than what the input names.
static size_t find_holders(struct erasure *erasure, const struct vocab *vocab)
{
    size_t longer = 0;
    for (symbol_id id = 0; id < vocab_limit(vocab); id++) {
        struct span symbol = vocab_text(vocab, id);
        if (!secret_in(erasure->secret, symbol))
            continue;
        ARRAY_PUSH(erasure->holders, id);
        longer += vocab_find(erasure->input->symbols, symbol) == SYMBOL_UNKNOWN;
    }
    return longer;
}

bool erasure_plan(struct erasure *erasure, const struct model *model, struct status *status)
{
    find_runs(erasure, model->source.kind);
    if (!check_work(erasure, model, status))
        return false;
    find_secret(erasure);
    size_t longer = find_holders(erasure, model->vocab), count = erasure->holders.count;
    return !longer || erasure->all || erasure->exact ||
           count <= model->source.kind->forgotten_holders ||
           FAIL(status, TOO_LARGE,
                "the text is in %zu %s, so nothing was forgotten: give `all` to remove %s, or "
                "`exact` for whole symbols only",
                count, count > 1 ? "symbols" : "longer symbol", count > 1 ? "them all" : "that");
}

static void clear_text(struct ingest *ingest, struct span secret)
{
    struct stream *stream = ingest->stream;
    if (!ingest->model->source.ops->forget(stream->input, secret))
        stream_flush(ingest);
    if (stream->keyed)
        keyed_forget(stream->keyed, secret);
    open_keys_forget(stream->open_keys, secret);
}

static void clear_stream(const struct erasure *erasure, struct stream *stream, int64_t now)
{
    struct sink sink = {0};
    struct ingest ingest = {stream->model, stream, .sink = &sink, .now = now,
                            .learn = !stream->paused};
    ingest.options.skip_unknown = stream->model->settings.skip_unknown;
    ARRAY_EACH (text, erasure->texts)
        clear_text(&ingest, *text);
    for (symbol_id id = 0; id < corpus_distinct(erasure->input); id++)
        clear_text(&ingest, vocab_text(erasure->input->symbols, id));
    mutes_part.forget(&stream->ignored, erasure->secret);
    stream_drop_unsent(stream);
    stream_account(stream);
    sink_free(&sink);
}

bool erasure_clear_streams(struct erasure *erasure, struct model *model, int64_t now)
{
    const struct corpus *input = erasure->input;
    for (struct stream *stream = LIST_FIRST(&model->all_streams), *next; stream; stream = next) {
        next = LIST_NEXT(stream, link);
        if (stream->number != STREAM_UNNAMED &&
            secret_in(erasure->secret, registry_name(&model->streams, stream->number)))
            stream_free(stream);
        else
            clear_stream(erasure, stream, now);
    }
    erasure->ids = corpus_find_in(input, model->vocab);
    bool found = true;
    for (symbol_id id = 0; id < corpus_distinct(input); id++)
        found &= erasure->ids[id] != SYMBOL_UNKNOWN ||
                 span_equal(vocab_text(input->symbols, id), span_of("\n"));
    return found || (erasure->holders.count && erasure->input->ids.count == 1);
}

static void forget_counts(const struct erasure *erasure, struct counts *counts)
{
    id_array ids = {0}, singles = {0};
    ARRAY_APPEND(singles, erasure->holders.items, erasure->holders.count);
    ARRAY_EACH (run, erasure->runs) {
        id_array *into = run->length > 1 ? &ids : &singles;
        ids.count = 0;
        for (size_t at = run->start; at < run->start + run->length; at++)
            ARRAY_PUSH(*into, erasure->ids[erasure->input->ids.items[at]]);
        counts_forget(counts, ids.items, ids.count);
    }
    counts_forget_each(counts, singles.items, singles.count);
    ARRAY_FREE(ids);
    ARRAY_FREE(singles);
}

// Buffers lose every symbol of the input; the model loses those that have no count left.
void erasure_apply(const struct erasure *erasure, struct model *model)
{
    const symbol_id *ids = erasure->ids;
    uint32_t distinct = corpus_distinct(erasure->input);
    ARRAY_EACH (part, model->parts)
        if (part->ops->forget)
            part->ops->forget(part->state, erasure->secret);
    symbol_id *to = model_identity_map(model);
    struct symbol_map map = {to, vocab_limit(model->vocab)};
    forget_counts(erasure, model->counts);
    ARRAY_EACH (id, erasure->holders)
        to[*id] = SYMBOL_UNKNOWN;
    for (uint32_t i = 0; i < distinct; i++)
        if (ids[i] != SYMBOL_UNKNOWN)
            to[ids[i]] = SYMBOL_UNKNOWN;
    model_prune_buffers(model, map);
    for (uint32_t i = 0; i < distinct; i++) {
        if (counts_of(model->counts, ids[i]))
            to[ids[i]] = ids[i];
        else if (model->hidden->kind->forget)
            model->hidden->kind->forget(model->hidden, vocab_text(erasure->input->symbols, i));
    }
    model_remove_symbols(model, map);
    free(to);
}
