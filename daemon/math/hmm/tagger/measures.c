#include "daemon/math/hmm/tagger/measures.h"

#include <math.h>

#include "common/base/bounds.h"

// A state's variance tells what is an outlier once it has had this many numbers.
enum { SETTLED_WEIGHT = 16 };

void measures_release(struct measures *measures)
{
    ARRAY_FREE(measures->resolutions);
    ARRAY_FREE(measures->moments);
}

static struct moment *moments_of(struct measures *measures, size_t state, size_t width)
{
    ARRAY_EXTEND(measures->resolutions, width);
    ARRAY_EXTEND(measures->moments, (state + 1) * width);
    return measures->moments.items + state * width;
}

static struct moment moment_at(const struct measures *measures, size_t state, size_t column)
{
    size_t at = state * measures->resolutions.count + column;
    return at < measures->moments.count ? measures->moments.items[at] : (struct moment){0};
}

void measures_add(struct measures *measures, uint32_t state, const double *numbers, uint32_t width,
                  bool robust)
{
    struct moment *moments = moments_of(measures, state, width);
    for (size_t d = 0; d < width; d++) {
        double x = numbers[d];
        if (isnan(x))
            continue;
        resolution_note(&measures->resolutions.items[d], x);
        double least = resolution_variance(measures->resolutions.items[d]);
        if (robust && moments[d].weight >= SETTLED_WEIGHT)
            x = distribution_clamp(moment_distribution(moments[d], least), x);
        moments[d] = moment_sum(moments[d], (struct moment){1, x, 0});
    }
}

void measures_merge(struct measures *measures, uint32_t state, const struct measures *other,
                    uint32_t from)
{
    for (size_t d = 0, width = other->resolutions.count; d < width; d++) {
        struct moment *moment = moments_of(measures, state, width) + d;
        *moment = moment_sum(*moment, moment_at(other, from, d));
        resolution_merge(&measures->resolutions.items[d], other->resolutions.items[d]);
    }
}

void measures_halve(struct measures *measures)
{
    ARRAY_EACH (moment, measures->moments)
        if (moment->weight > 1)
            *moment = moment_scaled(*moment, 0.5);
}

void measures_tabulate(const struct measures *measures, bool smooth, struct hmm_table *table)
{
    size_t states = table->chain->states, width = measures->resolutions.count;
    hmm_table_use_numbers(table, measures->family, (uint32_t)width);
    struct moment *column = mem_new(states, sizeof *column);
    for (size_t d = 0; d < width; d++) {
        for (size_t i = 0; i < states; i++)
            column[i] = moment_at(measures, i, d);
        double least = resolution_variance(measures->resolutions.items[d]);
        struct distribution typical = moments_typical(column, states, least);
        for (size_t i = 0; i < states; i++) {
            double wide = smooth ? unsettled_variance(typical, column[i].weight) : 0;
            table->distributions[i * width + d] = measures->family->nearest(
                column[i].weight > 0 ? moment_distribution(column[i], MAX(wide, least)) : typical);
        }
    }
    free(column);
}

size_t measures_bytes(const struct measures *measures)
{
    return ARRAY_BYTES(measures->resolutions) + ARRAY_BYTES(measures->moments);
}

void measures_save(const struct measures *measures, struct writer *writer)
{
    write_uint(writer, measures->resolutions.count);
    ARRAY_EACH (resolution, measures->resolutions)
        resolution_save(*resolution, writer);
    write_uint(writer, measures->moments.count);
    ARRAY_EACH (moment, measures->moments)
        moment_save(*moment, writer);
}

void measures_load(struct measures *measures, struct reader *reader)
{
    for (size_t left = read_below(reader, MAX_WIDTH + 1); left; left--)
        ARRAY_PUSH(measures->resolutions, resolution_load(reader));
    for (size_t left = read_count(reader, sizeof(struct moment)); left; left--)
        ARRAY_PUSH(measures->moments, moment_load(reader));
}
