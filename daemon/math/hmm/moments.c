#include "daemon/math/hmm/moments.h"

#include <math.h>

#include "common/base/bounds.h"

void moment_save(struct moment moment, struct writer *writer)
{
    write_doubles(writer, (double[]){moment.weight, moment.mean, moment.squares}, 3);
}

struct moment moment_load(struct reader *reader)
{
    const double most_weight = 1e34;
    double read[3];
    read_doubles(reader, read, 3);
    reader_require(reader, read[0] >= 0 && read[0] <= most_weight &&
                               fabs(read[1]) <= 2 * MAX_VALUE && read[2] >= 0 &&
                               read[2] <= most_weight * MAX_VARIANCE);
    return (struct moment){read[0], read[1], read[2]};
}

// NaN cannot be stored, so infinity stands for it.
void numbers_save(double_array numbers, struct writer *writer)
{
    write_uint(writer, numbers.count);
    ARRAY_EACH (x, numbers)
        write_double(writer, isnan(*x) ? INFINITY : *x);
}

void numbers_load(double_array *numbers, size_t count, struct reader *reader)
{
    reader_require(reader, read_count(reader, sizeof(double)) == count);
    for (size_t i = 0; i < count && !reader->failed; i++) {
        double x = read_double(reader);
        reader_require(reader, isinf(x) || fabs(x) <= MAX_VALUE);
        ARRAY_PUSH(*numbers, isinf(x) ? NAN : x);
    }
}

static void note_step(struct resolution *resolution, double step)
{
    if (step > 0 && (step < resolution->step || resolution->step == 0))
        resolution->step = step;
}

void resolution_note(struct resolution *resolution, double x)
{
    if (isnan(x))
        return;
    if (!resolution->begun)
        *resolution = (struct resolution){true, x, x, x, 0};
    note_step(resolution, fabs(x - resolution->last));
    resolution->last = x;
    resolution->least = MIN(resolution->least, x);
    resolution->most = MAX(resolution->most, x);
}

void resolution_merge(struct resolution *into, struct resolution other)
{
    if (!other.begun)
        return;
    resolution_note(into, other.least);
    resolution_note(into, other.most);
    note_step(into, other.step);
}

// Rounding to a step adds step^2 / 12. But a series with only a few levels, such as on and off, was
// not rounded to them, and a constant one has no scale but its size.
double resolution_variance(struct resolution resolution)
{
    double deviation = MIN(resolution.step / sqrt(12), (resolution.most - resolution.least) / 20);
    if (deviation == 0)
        deviation = resolution.last == 0 ? 1e-3 : 1e-3 * fabs(resolution.last);
    return MAX(deviation * deviation, LEAST_VARIANCE);
}

void resolution_save(struct resolution resolution, struct writer *writer)
{
    write_uint(writer, resolution.begun);
    write_doubles(
        writer, (double[]){resolution.last, resolution.least, resolution.most, resolution.step}, 4);
}

struct resolution resolution_load(struct reader *reader)
{
    bool begun = read_bool(reader);
    double read[4];
    read_doubles(reader, read, 4);
    for (size_t i = 0; i < 4; i++)
        reader_require(reader, fabs(read[i]) <= 2 * MAX_VALUE);
    return (struct resolution){begun, read[0], read[1], read[2], read[3]};
}

struct distribution moment_distribution(struct moment moment, double least_variance)
{
    double variance = moment.weight > 0 ? moment.squares / moment.weight : 0;
    return (struct distribution){moment.mean, MAX(variance, least_variance)};
}

struct distribution moments_typical(const struct moment *moments, size_t states, double least)
{
    size_t busiest = 0;
    for (size_t i = 1; i < states; i++)
        busiest = moments[i].weight > moments[busiest].weight ? i : busiest;
    double weight = 0, logs = 0, mean = moments[busiest].mean;
    for (size_t i = 0; i < states; i++) {
        struct distribution own = moment_distribution(moments[i], least);
        weight += moments[i].weight;
        logs += moments[i].weight * log(own.variance + (own.mean - mean) * (own.mean - mean));
    }
    return (struct distribution){mean, weight > 0 ? exp(logs / weight) : least};
}

double unsettled_variance(struct distribution typical, double count)
{
    return typical.variance / ((1 + count) * (1 + count) * (1 + count));
}

double distribution_clamp(struct distribution distribution, double x)
{
    double reach = OUTLIER_DEVIATIONS * sqrt(distribution.variance);
    return fmin(fmax(x, distribution.mean - reach), distribution.mean + reach);
}
