#include "daemon/math/hmm/fit/screen.h"

#include <math.h>

#include "daemon/math/hmm/moments.h"

// A value is wild if it is more than FENCE times the span of the central 98% outside that span. A
// run of LEAST_REGIME such values is a regime, however rare.
enum { FENCE = 3, TAIL_PARTS = 100, LEAST_REGIME = 3, LEAST_SAMPLE = 16, MOST_SAMPLE = 8192 };

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static struct resolution resolution_of(const double *column, size_t length, size_t width)
{
    struct resolution resolution = {0};
    for (size_t t = 0; t < length; t++)
        resolution_note(&resolution, column[t * width]);
    return resolution;
}

struct fences {
    double low, high;
};

// A long column is sampled at random, since even steps could keep time with a cycle.
static struct fences find_fences(const double *column, size_t length, size_t width, double step)
{
    struct fences fences = {-INFINITY, INFINITY};
    struct rng rng = {0};
    double_array sample = {0};
    for (size_t k = 0; k < MIN(length, MOST_SAMPLE); k++) {
        size_t t = length > MOST_SAMPLE ? (size_t)(rng_uniform(&rng) * (double)length) : k;
        if (!isnan(column[t * width]))
            ARRAY_PUSH(sample, column[t * width]);
    }
    if (sample.count >= LEAST_SAMPLE) {
        qsort(sample.items, sample.count, sizeof *sample.items, compare_numbers);
        size_t tail = MAX(sample.count / TAIL_PARTS, 1);
        double low = sample.items[tail], high = sample.items[sample.count - 1 - tail];
        double reach = FENCE * MAX(high - low, step);
        fences = (struct fences){low - reach, high + reach};
    }
    ARRAY_FREE(sample);
    return fences;
}

double screen_column(double *column, size_t length, size_t width, size_t *outliers)
{
    struct resolution resolution = resolution_of(column, length, width);
    struct fences fences = find_fences(column, length, width, resolution.step);
    if (resolution.least >= fences.low && resolution.most <= fences.high)
        return resolution_variance(resolution);
    for (size_t t = 0, run = 0; t <= length; t++) {
        if (t < length && (column[t * width] < fences.low || column[t * width] > fences.high)) {
            run++;
            continue;
        }
        for (size_t back = 1; run < LEAST_REGIME && back <= run; back++, ++*outliers)
            column[(t - back) * width] = NAN;
        run = 0;
    }
    return resolution_variance(resolution_of(column, length, width));
}
