#include "daemon/model/detector/metrics.h"

#include "daemon/model/detector/series/series_table.h"

static void free_state(void *state)
{
    ARRAY_FREE(((struct metrics *)state)->columns);
}

// Ranges from different places do not add up, so a model that has any keeps its own.
static void merge(void *state, const void *other, struct symbol_map map)
{
    (void)map;
    double_array *ours = &((struct metrics *)state)->columns;
    const double_array *theirs = &((const struct metrics *)other)->columns;
    if (!ours->count)
        ARRAY_APPEND(*ours, theirs->items, theirs->count);
}

static size_t bytes(const void *state)
{
    return sizeof(struct metrics) + ARRAY_BYTES(((const struct metrics *)state)->columns);
}

static void save(const void *state, struct writer *writer)
{
    state_save(&((const struct metrics *)state)->columns, writer);
}

static void load(void *state, struct reader *reader)
{
    state_load(&((struct metrics *)state)->columns, reader);
}

const struct part_ops metrics_part = {
    "metrics", 1, .free = free_state, .merge = merge, .bytes = bytes, .save = save, .load = load};
