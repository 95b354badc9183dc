#include "daemon/math/hmm/family.h"

#include <math.h>

#include "common/base/bounds.h"
#include "daemon/kernel/kernel.h"

static size_t gaussian_accepts(const double *numbers, size_t count)
{
    size_t i = 0;
    while (i < count && !(fabs(numbers[i]) > MAX_VALUE))
        i++;
    return i;
}

static struct distribution gaussian_nearest(struct distribution wanted)
{
    return (struct distribution){fmin(fmax(wanted.mean, -MAX_VALUE), MAX_VALUE),
                                 fmin(fmax(wanted.variance, LEAST_VARIANCE), MAX_VARIANCE)};
}

static void gaussian_terms(struct distribution distribution, double *terms)
{
    terms[TERM_CENTRE] = distribution.mean;
    terms[TERM_CONSTANT] = -log(2 * M_PI * distribution.variance) / 2;
    terms[TERM_LINEAR] = 0;
    terms[TERM_SQUARE] = -0.5 / distribution.variance;
}

// Box and Muller's method.
static double gaussian_draw(struct distribution distribution, double temperature, struct rng *rng)
{
    double radius = sqrt(-2 * temperature * distribution.variance * log(1 - rng_uniform(rng)));
    return distribution.mean + radius * cos(2 * M_PI * rng_uniform(rng));
}

// A rate of 0 is taken as this, so that every count is possible and EM can raise the rate again.
#define LEAST_RATE 1e-12
// Every whole number up to this is a double.
#define MAX_COUNT 0x1p53

static bool is_count(double x)
{
    return x >= 0 && x <= MAX_COUNT && x == (double)(int64_t)x;
}

static size_t poisson_accepts(const double *numbers, size_t count)
{
    size_t i = 0;
    while (i < count && (is_count(numbers[i]) || isnan(numbers[i])))
        i++;
    return i;
}

static struct distribution poisson_nearest(struct distribution wanted)
{
    double rate = fmin(fmax(wanted.mean, LEAST_RATE), MAX_COUNT);
    return (struct distribution){rate, rate};
}

static void poisson_terms(struct distribution distribution, double *terms)
{
    terms[TERM_CENTRE] = terms[TERM_SQUARE] = 0;
    terms[TERM_CONSTANT] = -distribution.mean;
    terms[TERM_LINEAR] = log(distribution.mean);
}

static double poisson_log_base(double x)
{
    int sign;
    return -lgamma_r(x + 1, &sign);
}

// Counts the arrivals in one unit of time.
static double poisson_draw_small(double rate, struct rng *rng)
{
    double count = 0, product = rng_uniform(rng), least = exp(-rate);
    while (product > least) {
        product *= rng_uniform(rng);
        count++;
    }
    return count;
}

// From a rate of 10, Hörmann's transformed rejection (1993), which takes constant time.
static double poisson_draw_large(double rate, struct rng *rng)
{
    double b = 0.931 + 2.53 * sqrt(rate), a = -0.059 + 0.02483 * b;
    for (;;) {
        double u = rng_uniform(rng) - 0.5, v = rng_uniform(rng), edge = 0.5 - fabs(u);
        double count = floor((2 * a / edge + b) * u + rate + 0.43);
        double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
        if (is_count(count) && log(height) <= count * log(rate) - rate + poisson_log_base(count))
            return count;
    }
}

static double poisson_draw(struct distribution distribution, double temperature, struct rng *rng)
{
    double rate = distribution.mean, mode = floor(rate);
    double count = (rate < 10 ? poisson_draw_small : poisson_draw_large)(rate, rng);
    return fmax(round(mode + (count - mode) * sqrt(temperature)), 0);
}

const struct family *family_for(enum emission emission)
{
    static const struct family families[] = {
        {EMISSION_GAUSSIAN, "means", "variances", "a number from -1e100 to 1e100", -MAX_VALUE,
         gaussian_accepts, gaussian_nearest, gaussian_terms, NULL, gaussian_draw},
        {EMISSION_POISSON, "rates", NULL, "a count, as `emission` is `poisson`", 0, poisson_accepts,
         poisson_nearest, poisson_terms, poisson_log_base, poisson_draw},
    };
    return &families[emission];
}
