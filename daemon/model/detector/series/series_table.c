#include "daemon/model/detector/series/series_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define KEY_MASK (UINT64_MAX << KEY_SPARE_BITS)

// The finaliser of SplitMix64.
static uint64_t key_of(uint64_t within, uint64_t name)
{
    uint64_t key = within * 0x9e3779b97f4a7c15 + name;
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
    key = (key ^ key >> 27) * 0x94d049bb133111eb;
    return ((key ^ key >> 31) & KEY_MASK) | 1ULL << 63;
}

uint64_t series_key(uint64_t within, struct span name)
{
    return key_of(within, XXH3_64bits(name.data, name.size));
}

uint64_t line_key(uint64_t source, uint64_t template)
{
    return key_of(source, template);
}

static struct span key_span(const uint64_t *key)
{
    return (struct span){(const char *)key, sizeof *key};
}

void *series_find(const struct series_table *table, uint64_t key)
{
    return registry_find(&table->entries, key_span(&key));
}

struct series series_copy(const struct series *series)
{
    struct series copy = *series;
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++) {
        copy.states[i] = (double_array){0};
        ARRAY_APPEND(copy.states[i], series->states[i].items, series->states[i].count);
    }
    return copy;
}

void series_free_states(struct series *series)
{
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++)
        ARRAY_FREE(series->states[i]);
}

size_t series_table_bytes(const struct series_table *table)
{
    return registry_bytes(&table->entries) + table->bytes;
}

static size_t series_state_bytes(const struct series *series)
{
    size_t bytes = 0;
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++)
        bytes += ARRAY_BYTES(series->states[i]);
    return bytes;
}

void series_add(struct series_table *table, struct series *series, size_t size)
{
    series->number = registry_add(&table->entries, key_span(&series->key), series);
    table->bytes += size + series_state_bytes(series);
}

void series_remove(struct series_table *table, struct series *series, size_t size)
{
    table->bytes -= size + series_state_bytes(series);
    table->changes++;
    registry_remove(&table->entries, series->number);
    series_free_states(series);
}

static int compare_weights(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

uint64_t series_halve_weights(struct series_table *table)
{
    size_t count = 0;
    uint64_t *weights = mem_new(registry_count(&table->entries) + 1, sizeof *weights);
    struct series *series;
    for (size_t at = 0; (series = registry_next(&table->entries, &at));)
        weights[count++] = series->weight /= 2;
    qsort(weights, count, sizeof *weights, compare_weights);
    uint64_t median = weights[count / 2];
    free(weights);
    return median;
}

void state_extend(double_array *state, size_t bytes)
{
    ARRAY_EXTEND(*state, bytes / sizeof(double));
}

void state_save(const double_array *state, struct writer *writer)
{
    write_uint(writer, state->count);
    write_doubles(writer, state->items, state->count);
}

double read_moderate(struct reader *reader)
{
    double number = read_double(reader);
    return reader_require(reader, fabs(number) <= 1e152) ? number : 0;
}

void state_load(double_array *state, struct reader *reader)
{
    for (size_t left = read_count(reader, sizeof(double)); left; left--)
        ARRAY_PUSH(*state, read_moderate(reader));
}

void series_save(const struct series *series, struct writer *writer)
{
    write_uint(writer, series->key);
    write_uint(writer, series->source);
    write_uint(writer, series->id);
    write_uint(writer, series->weight);
    write_uint(writer, SERIES_DETECTOR_COUNT);
    for (size_t i = 0; i < SERIES_DETECTOR_COUNT; i++)
        state_save(&series->states[i], writer);
}

void series_load(struct series *series, const struct series_table *table, struct reader *reader)
{
    series->key = read_uint(reader);
    series->source = read_uint(reader);
    series->id = read_below(reader, UINT64_C(1) << 32);
    series->weight = (uint64_t)read_number(reader);
    for (size_t i = 0, stored = read_below(reader, SERIES_DETECTOR_COUNT + 1); i < stored; i++)
        state_load(&series->states[i], reader);
    reader_require(reader, !series_find(table, series->key));
}
