#include "daemon/model/pruning.h"

#include "daemon/model/stream.h"

static void prune_streams(struct model *model, struct symbol_map map)
{
    struct stream *stream;
    LIST_FOREACH (stream, &model->all_streams, link)
        stream_prune(stream, map);
}

void model_prune_buffers(struct model *model, struct symbol_map map)
{
    prune_streams(model, map);
    if (model->hidden->kind->wipe_history)
        model->hidden->kind->wipe_history(model->hidden);
}

void model_remove_symbols(struct model *model, struct symbol_map map)
{
    prune_streams(model, map);
    ARRAY_EACH (part, model->parts)
        if (part->ops->prune)
            part->ops->prune(part->state, map);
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
    ARRAY_EACH (part, model->parts)
        if (part->ops->fade)
            part->ops->fade(part->state, &model->rng);
    if (!model->source.ops->lasting_numbers)
        remove_faded_symbols(model);
    model->since_fade = 0;
    model->faded = true;
}
