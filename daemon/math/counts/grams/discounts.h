// The discounts of modified Kneser-Ney (Chen and Goodman, 1998), and one step of interpolation.
#pragma once

#include "daemon/math/counts/rows/row.h"

enum { TALLIED_COUNTS = 4 };

// Of the n-grams of one level, how many have at least each count from 1 on. Keeping "at least"
// makes an increment touch one number. The last number is unused, and spares a branch.
struct tally {
    uint64_t reached[TALLIED_COUNTS + 2];
};

// `amount` is positive.
static inline void tally_raise(struct tally *tally, uint64_t old_count, uint64_t amount)
{
    tally->reached[MIN(old_count, TALLIED_COUNTS + 1)]++;
    for (uint64_t count = old_count + 1; count <= TALLIED_COUNTS && count < old_count + amount;
         count++)
        tally->reached[count]++;
}

// What is taken from a count of 0, 1, 2, and 3 or more. What is left never falls as counts rise.
struct discounts {
    double of[4];
};

struct discounts discounts_estimate(const struct tally *tally);

static inline double discounted(const struct discounts *discounts, uint64_t count)
{
    return (double)(int64_t)count - discounts->of[MIN(count, 3)];
}

// All that is taken from a row, which goes to the shorter context.
static inline double discounts_total(const struct discounts *discounts, const struct row *row)
{
    const double *of = discounts->of;
    return of[1] * row->size + (of[2] - of[1]) * row->above_one + (of[3] - of[2]) * row->above_two;
}

// The probability of a symbol with this count in a row that is not empty, given its probability
// after the shorter context.
static inline double interpolate(const struct discounts *discounts, const struct row *row,
                                 uint64_t count, double shorter)
{
    return (discounted(discounts, count) + discounts_total(discounts, row) * shorter) /
           (double)(int64_t)row->total;
}
