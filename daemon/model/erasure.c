#include "daemon/model/erasure.h"

#include <math.h>

#include "daemon/model/keyed.h"
#include "daemon/model/pruning.h"
#include "daemon/model/stream_input.h"

void erasure_free(struct erasure *erasure)
{
    secret_free(erasure->texts);
    free(erasure->ids);
    ARRAY_FREE(erasure->runs);
}

// A run is a sequence of the secret, or a line of its text if line ends are symbols.
static void find_runs(struct erasure *erasure, const struct source_kind *kind)
{
    const struct corpus *secret = erasure->secret;
    symbol_id line_end = kind->has_line_symbol && erasure->text.size
                             ? vocab_find(secret->symbols, span_of("\n"))
                             : SYMBOL_UNKNOWN;
    ARRAY_EACH (end, secret->ends) {
        for (size_t at = end == secret->ends.items ? 0 : end[-1]; at < *end; at++) {
            struct run run = {at, 0};
            for (; at < *end && secret->ids.items[at] != line_end; at++)
                run.length++;
            if (run.length)
                ARRAY_PUSH(erasure->runs, run);
        }
    }
}

// Each run takes its own passes over the counts, but all single symbols share theirs.
bool erasure_plan(struct erasure *erasure, const struct model *model, struct status *status)
{
    find_runs(erasure, model->source.kind);
    erasure->texts = secret_new(&erasure->text, 1, false);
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

static void clear_text(struct ingest *ingest, struct span secret)
{
    struct stream *stream = ingest->stream;
    if (!secret.size)
        return;
    if (!ingest->model->source.ops->forget(stream->input, secret))
        stream_flush(ingest);
    if (stream->keyed)
        keyed_forget(stream->keyed, secret);
}

static void clear_stream(const struct erasure *erasure, struct stream *stream, int64_t now)
{
    struct sink sink = {0};
    struct ingest ingest = {stream->model, stream, .sink = &sink, .now = now,
                            .learn = !stream->paused};
    ingest.options.skip_unknown = stream->model->settings.skip_unknown;
    clear_text(&ingest, erasure->text);
    for (symbol_id id = 0; id < corpus_distinct(erasure->secret); id++)
        clear_text(&ingest, vocab_text(erasure->secret->symbols, id));
    stream_drop_unsent(stream);
    stream_account(stream);
    sink_free(&sink);
}

bool erasure_clear_streams(struct erasure *erasure, struct model *model, int64_t now)
{
    const struct corpus *secret = erasure->secret;
    struct stream *stream;
    LIST_FOREACH (stream, &model->all_streams, link)
        clear_stream(erasure, stream, now);
    erasure->ids = corpus_find_in(secret, model->vocab);
    bool found = true;
    for (symbol_id id = 0; id < corpus_distinct(secret); id++)
        found &= erasure->ids[id] != SYMBOL_UNKNOWN ||
                 span_equal(vocab_text(secret->symbols, id), span_of("\n"));
    return found;
}

static void forget_runs(const struct erasure *erasure, struct counts *counts)
{
    id_array ids = {0}, singles = {0};
    ARRAY_EACH (run, erasure->runs) {
        id_array *into = run->length > 1 ? &ids : &singles;
        ids.count = 0;
        for (size_t at = run->start; at < run->start + run->length; at++)
            ARRAY_PUSH(*into, erasure->ids[erasure->secret->ids.items[at]]);
        counts_forget(counts, ids.items, ids.count);
    }
    counts_forget_each(counts, singles.items, singles.count);
    ARRAY_FREE(ids);
    ARRAY_FREE(singles);
}

// Buffers lose every symbol of the secret; the model loses those that have no count left.
void erasure_apply(const struct erasure *erasure, struct model *model)
{
    const symbol_id *ids = erasure->ids;
    uint32_t distinct = corpus_distinct(erasure->secret);
    symbol_id *to = model_identity_map(model);
    struct symbol_map map = {to, vocab_limit(model->vocab)};
    ARRAY_EACH (part, model->parts)
        if (part->ops->forget)
            part->ops->forget(part->state, erasure->texts);
    forget_runs(erasure, model->counts);
    for (uint32_t i = 0; i < distinct; i++)
        if (ids[i] != SYMBOL_UNKNOWN)
            to[ids[i]] = SYMBOL_UNKNOWN;
    model_prune_buffers(model, map);
    for (uint32_t i = 0; i < distinct; i++) {
        if (counts_of(model->counts, ids[i]))
            to[ids[i]] = ids[i];
        else if (model->hidden->kind->forget)
            model->hidden->kind->forget(model->hidden, vocab_text(erasure->secret->symbols, i));
    }
    model_remove_symbols(model, map);
    free(to);
}
