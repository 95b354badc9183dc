#include "daemon/math/counts/grams/discounts.h"

// The shorter context always gets some mass, and a greater count always keeps more.
#define LEAST_DISCOUNT 0.05
#define GREATEST_STEP 0.999

// D(k) = k - (k + 1) Y n(k + 1) / n(k), with Y = n(1) / (n(1) + 2 n(2)), where n(k) n-grams have
// the count k. While any n(k) is 0, fixed values stand in.
struct discounts discounts_estimate(const struct tally *tally)
{
    struct discounts discounts = {{0, 0.5, 1, 1.5}};
    double n[TALLIED_COUNTS + 1];
    for (unsigned k = 1; k <= TALLIED_COUNTS; k++) {
        n[k] = (double)(int64_t)(tally->reached[k - 1] - tally->reached[k]);
        if (n[k] == 0)
            return discounts;
    }
    double y = n[1] / (n[1] + 2 * n[2]);
    for (unsigned k = 1; k < TALLIED_COUNTS; k++) {
        double estimate = k - (k + 1) * y * n[k + 1] / n[k];
        discounts.of[k] = MIN(MAX(estimate, LEAST_DISCOUNT), discounts.of[k - 1] + GREATEST_STEP);
    }
    return discounts;
}
