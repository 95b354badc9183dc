#include "daemon/model/detector/metrics.h"

// Of all keys' metrics together: about 22 MB.
enum { MOST_METRICS = 4 * MOST_SERIES };

static void drop_up_to(struct series_table *keys, uint64_t weight)
{
    struct series *series;
    for (size_t at = 0; (series = registry_next(&keys->entries, &at));)
        if (series->weight <= weight) {
            series_remove(keys, series, sizeof *series);
            free(series);
        }
}

static void add(struct series_table *keys, struct series series)
{
    series_add(keys, mem_copy(&series, 1, sizeof series), sizeof series);
}

static struct series *find_key(struct series_table *keys, struct span key, uint32_t width,
                               bool learn)
{
    struct series fresh = {series_key(0, key), .id = SYMBOL_UNKNOWN};
    struct series *series = series_find(keys, fresh.key);
    if (series || !learn)
        return series;
    if (registry_count(&keys->entries) >= MIN(MOST_SERIES, MOST_METRICS / width))
        drop_up_to(keys, series_halve_weights(keys));
    state_extend(fresh.states, width * sizeof(struct metric));
    add(keys, fresh);
    return series_find(keys, fresh.key);
}

struct metric *metrics_of(struct metrics *metrics, struct span key, uint32_t width, bool learn)
{
    size_t size = width * sizeof(struct metric);
    double_array *state = &metrics->pooled;
    if (key.size) {
        struct series *series = find_key(&metrics->keys, key, width, learn);
        if (!series)
            return NULL;
        series->weight += learn;
        state = series->states;
    } else if (learn) {
        state_extend(state, size);
    }
    return state->count * sizeof(double) >= size ? (struct metric *)state->items : NULL;
}

static void free_state(void *state)
{
    struct metrics *metrics = state;
    ARRAY_FREE(metrics->pooled);
    drop_up_to(&metrics->keys, UINT64_MAX);
    registry_free(&metrics->keys.entries);
}

// Ranges from different places do not add up, so a model keeps those that it has.
static void merge(void *state, const void *other, struct symbol_map map)
{
    (void)map;
    struct metrics *ours = state;
    const struct metrics *theirs = other;
    if (!ours->pooled.count)
        ARRAY_APPEND(ours->pooled, theirs->pooled.items, theirs->pooled.count);
    struct series **sorted = (struct series **)registry_sorted(&theirs->keys.entries);
    for (size_t i = 0; i < registry_count(&theirs->keys.entries); i++)
        if (!series_find(&ours->keys, sorted[i]->key) &&
            registry_count(&ours->keys.entries) < MOST_SERIES)
            add(&ours->keys, series_copy(sorted[i]));
    free(sorted);
}

static size_t bytes(const void *state)
{
    const struct metrics *metrics = state;
    return sizeof *metrics + ARRAY_BYTES(metrics->pooled) + series_table_bytes(&metrics->keys);
}

static void save(const void *state, struct writer *writer)
{
    const struct metrics *metrics = state;
    state_save(&metrics->pooled, writer);
    struct series **sorted = (struct series **)registry_sorted(&metrics->keys.entries);
    write_uint(writer, registry_count(&metrics->keys.entries));
    for (size_t i = 0; i < registry_count(&metrics->keys.entries); i++)
        series_save(sorted[i], writer);
    free(sorted);
}

static void load(void *state, struct reader *reader)
{
    struct metrics *metrics = state;
    state_load(&metrics->pooled, reader);
    for (size_t left = read_below(reader, MOST_SERIES + 1); left && !reader->failed; left--) {
        struct series series = {0};
        series_load(&series, &metrics->keys, reader);
        if (reader->failed)
            series_free_states(&series);
        else
            add(&metrics->keys, series);
    }
}

const struct part_ops metrics_part = {
    "metrics", 1, .free = free_state, .merge = merge, .bytes = bytes, .save = save, .load = load};
