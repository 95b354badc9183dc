// The sufficient statistics of numbers, and the distributions that are estimated from them.
#pragma once

#include "common/base/archive.h"
#include "daemon/math/hmm/family.h"

// Of weighted numbers. Zeroed, it has none.
struct moment {
    double weight, mean;
    double squares; // the weighted sum of squared deviations from the mean
};

// Pools two sets of numbers, without cancellation (Chan, Golub and LeVeque, 1979).
static inline struct moment moment_sum(struct moment a, struct moment b)
{
    if (!(a.weight > 0 && b.weight > 0))
        return b.weight > 0 ? b : a;
    const struct moment heavy = a.weight < b.weight ? b : a, light = a.weight < b.weight ? a : b;
    double weight = a.weight + b.weight, share = light.weight / weight;
    double gap = light.mean - heavy.mean;
    return (struct moment){weight, heavy.mean + gap * share,
                           a.squares + b.squares + gap * gap * share * heavy.weight};
}

static inline struct moment moment_scaled(struct moment moment, double factor)
{
    return (struct moment){moment.weight * factor, moment.mean, moment.squares * factor};
}

static inline struct moment moment_of(struct distribution distribution, double weight)
{
    return (struct moment){weight, distribution.mean, distribution.variance * weight};
}

void moment_save(struct moment moment, struct writer *writer);
struct moment moment_load(struct reader *reader);

// Numbers as they came, with NaN for a missing one.
void numbers_save(double_array numbers, struct writer *writer);
// Appends `count` of them, and fails unless just so many were saved.
void numbers_load(double_array *numbers, size_t count, struct reader *reader);

// How finely a series was measured. Zeroed, it has seen no number.
struct resolution {
    bool begun;
    double last, least, most;
    double step; // the smallest change from one number to the next that was not 0
};

// Passes over NaN.
void resolution_note(struct resolution *resolution, double x);
void resolution_merge(struct resolution *into, struct resolution other);
// The least variance that the series can show. Without it, a state could shrink onto one repeated
// value, whose density has no bound.
double resolution_variance(struct resolution resolution);
void resolution_save(struct resolution resolution, struct writer *writer);
struct resolution resolution_load(struct reader *reader);

// The mean and variance of the numbers, but with at least this variance.
struct distribution moment_distribution(struct moment moment, double least_variance);
// One column over all states, with a geometric mean of their spreads, which a rare far state does
// not move.
struct distribution moments_typical(const struct moment *moments, size_t states, double least);
// The least variance for a state that has had so few numbers that they say little of it. It soon
// falls to nothing.
double unsettled_variance(struct distribution typical, double count);

// Online learning takes a number that is further than this many standard deviations from what it
// expects as if it were just so far. One outlier then does little, and a lasting shift still wins.
enum { OUTLIER_DEVIATIONS = 8 };

double distribution_clamp(struct distribution distribution, double x);
