// The forward and backward algorithms in logarithms, for where scaling fails. reference.c has the
// equations.
#pragma once

#include <float.h>

#include "daemon/kernel/loops/products.h"

static void log_rows(struct evidence evidence, size_t stride, double *out)
{
    for (size_t t = 0; t < evidence.length; t++) {
        const vec *row = (const vec *)evidence_row(evidence, stride, t);
        for (size_t v = 0; v < stride / LANES; v++)
            ((vec *)(out + t * stride))[v] = vec_log(row[v]);
    }
}

static double log_normalise(const struct kernel_chain *chain, double *logs)
{
    const struct shape shape = any_shape(chain);
    vec *row = (vec *)logs, tops = row[0], sums = {0};
    for (size_t v = 1; v < shape.vectors; v++)
        tops = vec_max(tops, row[v]);
    double top = -vec_least(-tops);
    if (top == -INFINITY)
        return top;
    for (size_t v = 0; v < shape.vectors; v++)
        sums += vec_exp(row[v] - top);
    double total = top + log(vec_sum(sums));
    for (size_t v = 0; v < shape.vectors; v++)
        row[v] -= total;
    return total;
}

// The ways into each state, in proportion to the best of them.
struct ways_in {
    const double *before;
    const vec *moves;
    size_t vectors;
    vec tops[MAX_VECTORS]; // the best one's logarithm, but finite
    vec sums[MAX_VECTORS]; // of their weights
};

// The weights of the ways from state i into vector v. False if they are all 0, as most are in the
// sparse models that come here.
INLINE bool way_weights(const struct ways_in *ways, size_t i, size_t v, vec *weights)
{
    const vec nothing = vec_of(LOG_OF_NOTHING);
    vec logs = ways->before[i] + ways->moves[i * ways->vectors + v] - ways->tops[v];
    if (vec_equal_lanes(vec_max(logs, nothing), nothing) == (1 << LANES) - 1)
        return false;
    *weights = vec_exp(logs);
    return true;
}

static void ways_in_weigh(struct ways_in *ways, const struct kernel_chain *chain,
                          const double *before)
{
    const struct shape shape = any_shape(chain);
    ways->before = before;
    ways->moves = (const vec *)chain->log_transition;
    ways->vectors = shape.vectors;
    multiply(shape, MAX_OF_SUMS, (const vec *)before, chain->log_transition, ways->tops);
    for (size_t v = 0; v < shape.vectors; v++) {
        vec sum = {0}, weights;
        ways->tops[v] = vec_max(ways->tops[v], vec_of(-DBL_MAX));
        for (size_t i = 0; i < shape.states; i++)
            if (way_weights(ways, i, v, &weights))
                sum += weights;
        ways->sums[v] = sum;
    }
}

static double log_forward(const struct kernel_chain *chain, const double *before, const double *row,
                          double *after)
{
    struct ways_in ways;
    if (before)
        ways_in_weigh(&ways, chain, before);
    for (size_t v = 0; v < any_shape(chain).vectors; v++) {
        vec prior = before ? (vec)(ways.tops[v] + vec_log(ways.sums[v]))
                           : ((const vec *)chain->log_start)[v];
        ((vec *)after)[v] = prior + ((const vec *)row)[v];
    }
    return log_normalise(chain, after);
}

static void log_backward(const struct kernel_chain *chain, const double *before, double *posterior,
                         double *transitions)
{
    struct ways_in ways;
    vec shares[MAX_VECTORS], weights;
    ways_in_weigh(&ways, chain, before);
    for (size_t v = 0; v < ways.vectors; v++)
        shares[v] = ((const vec *)posterior)[v] / vec_max(ways.sums[v], vec_of(1));
    for (size_t i = 0; i < chain->states; i++) {
        vec sum = {0};
        for (size_t v = 0; v < ways.vectors; v++) {
            if (!way_weights(&ways, i, v, &weights))
                continue;
            sum += weights * shares[v];
            if (transitions)
                ((vec *)transitions)[i * ways.vectors + v] += weights * shares[v];
        }
        posterior[i] = vec_sum(sum);
    }
}
