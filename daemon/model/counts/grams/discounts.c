#include "discounts.h"

// Keeps some mass for the shorter context, and some for the symbol that was seen.
#define MARGIN 0.05

// D(k) = k - (k + 1) Y n(k + 1) / n(k), with Y = n(1) / (n(1) + 2 n(2)), where n(k) n-grams have
// the count k.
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
        double most = k == 1 ? 1 - MARGIN / 50 : discounts.of[k - 1] + 1 - MARGIN / 50;
        discounts.of[k] = MIN(MAX(estimate, MARGIN), most);
    }
    return discounts;
}
