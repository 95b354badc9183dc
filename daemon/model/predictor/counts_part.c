#include "daemon/model/predictor/counts_part.h"

struct counts_part {
    struct model *model;
};

static struct counts *counts_in(const void *state)
{
    return ((const struct counts_part *)state)->model->counts;
}

// The first keystroke must not wait for the index of prefixes to be built.
static void index_prefixes(struct model *model)
{
    if (model->source.kind->completed)
        counts_spell(model->counts, model->vocab);
}

static void free_state(void *state)
{
    counts_free(counts_in(state));
}

static void fade(void *state, struct rng *rng)
{
    counts_fade(counts_in(state), rng);
}

static void merge(void *state, const void *other, struct symbol_map map)
{
    counts_merge(counts_in(state), counts_in(other), map);
}

static size_t bytes(const void *state)
{
    return counts_bytes(counts_in(state));
}

static size_t growth(const void *state, struct amount amount)
{
    return counts_growth(counts_in(state), amount.symbols, amount.new_symbols);
}

static void save(const void *state, struct writer *writer)
{
    counts_save(counts_in(state), writer);
}

static void load(void *state, struct reader *reader)
{
    struct model *model = ((struct counts_part *)state)->model;
    counts_free(model->counts);
    model->counts = counts_load(reader, vocab_limit(model->vocab));
    if (reader_require(reader,
                       model->counts && counts_order(model->counts) == model->settings.order))
        index_prefixes(model);
}

struct part counts_part_new(struct model *model)
{
    static const struct part_ops ops = {"counts",           1,
                                        .free = free_state, .fade = fade,
                                        .merge = merge,     .bytes = bytes,
                                        .growth = growth,   .save = save,
                                        .load = load};
    struct counts_part *part = NEW(struct counts_part);
    part->model = model;
    model->counts = counts_new((unsigned)model->settings.order);
    index_prefixes(model);
    return (struct part){&ops, part};
}
