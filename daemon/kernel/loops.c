// The vector loops, across destination states. This file is compiled once for each variant.
#include "daemon/kernel/loops/densities.h"
#include "daemon/kernel/loops/logs.h"
#include "daemon/kernel/loops/scaled.h"
#include "daemon/kernel/loops/viterbi.h"

#ifndef VARIANT
#define VARIANT baseline
#endif

static void multiply_row(const struct kernel_chain *chain, const double *row, const double *matrix,
                         double *out)
{
    multiply(any_shape(chain), SUM_OF_PRODUCTS, (const vec *)row, matrix, (vec *)out);
}

#define DEFINE_NAMED(variant)                                                                      \
    const struct kernel kernel_##variant = {                                                       \
        #variant,     LANES,         log_rows, multiply_row, forward,  backward, log_forward,      \
        log_backward, log_normalise, viterbi,  densities,    exp_rows, moments}
#define DEFINE_VARIANT(variant) DEFINE_NAMED(variant)
DEFINE_VARIANT(VARIANT);
