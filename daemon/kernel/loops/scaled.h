// The forward and backward algorithms on scaled probabilities: the fast way.
#pragma once

#include "daemon/kernel/loops/products.h"

// Calls `loop(shape, ...)`, with a constant shape where the rows are small.
#define WITH_SHAPE(chain, loop, ...)                                                               \
    ((chain)->stride / LANES == 1               ? loop(small_shape(1), __VA_ARGS__)                \
     : (chain)->stride / LANES == 2             ? loop(small_shape(2), __VA_ARGS__)                \
     : (chain)->stride / LANES == SMALL_VECTORS ? loop(small_shape(SMALL_VECTORS), __VA_ARGS__)    \
                                                : loop(any_shape(chain), __VA_ARGS__))

// The exponent of the power of two that brings `sum` near 1. Such a factor changes no digit.
INLINE int64_t power_to_rescale(double sum)
{
    return 1023 - (int64_t)(((vec_bits)vec_of(sum))[0] >> 52 & 0x7ff);
}

INLINE double row_rescale(struct shape shape, vec *row, int64_t power)
{
    vec scale = (vec)(((vec_bits){0} + (uint64_t)(1023 + power)) << 52);
    EACH_VECTOR(v, shape)
    row[v] *= scale;
    return scale[0];
}

// Scaling alone is not exact: a state may underflow, and be needed later. A sweep is sound if no
// prior was tiny, for then whatever was lost has been swamped; or if nothing was lost, so that
// every zero is a true one.
struct guard {
    vec least_prior;
    vec least_alpha; // of those that should not be 0
    vec least_last;  // the same, of the last alpha alone
};

INLINE vec least_of_positive(vec least, vec test, vec value)
{
    return vec_min(least, vec_if_above(test, vec_of(0), value, vec_of(1)));
}

INLINE bool guard_holds(struct guard guard, const struct kernel_chain *chain,
                        const struct sweep *sweep)
{
    if (sweep->from_start && chain->least_start < KERNEL_FLOOR)
        return false;
    return vec_least(guard.least_prior) >= KERNEL_FLOOR ||
           (!sweep->before_lossy &&
            vec_least(guard.least_alpha) * chain->least_transition >= KERNEL_FLOOR);
}

INLINE void alpha_predict(struct shape shape, const struct kernel_chain *chain, const vec *alpha,
                          vec *prior, struct guard *guard)
{
    multiply(shape, SUM_OF_PRODUCTS, alpha, chain->transition, prior);
    guard->least_alpha = vec_min(guard->least_alpha, guard->least_last);
    EACH_VECTOR(v, shape)
    guard->least_prior = vec_min(guard->least_prior, prior[v] + ((const vec *)chain->unreached)[v]);
}

INLINE void alpha_observe(struct shape shape, const vec *prior, const vec *row, vec *alpha,
                          struct guard *guard)
{
    guard->least_last = vec_of(1);
    EACH_VECTOR(v, shape)
    {
        alpha[v] = prior[v] * row[v];
        guard->least_last =
            least_of_positive(guard->least_last, vec_min(prior[v], row[v]), alpha[v]);
    }
}

INLINE bool forward_loop(struct shape shape, const struct kernel_chain *chain, const double *before,
                         struct sweep *sweep, double *after)
{
    const struct evidence evidence = sweep->evidence;
    vec alpha[MAX_VECTORS], prior[MAX_VECTORS], *alphas = (vec *)sweep->alphas;
    struct guard guard = {vec_of(1), vec_of(1), vec_of(1)};
    double *probs = sweep->probs;

    row_copy(shape, alpha, (const vec *)(sweep->from_start ? chain->start : before));
    row_copy(shape, prior, alpha);
    double first_sum = sweep->from_start ? 1 : row_sum(shape, alpha), sum = first_sum;
    int64_t exponent = 0, power = power_to_rescale(sum);
    EACH_VECTOR(v, shape)
    guard.least_last = least_of_positive(guard.least_last, alpha[v], alpha[v]);
    if (alphas)
        row_copy(shape, alphas, alpha);

    for (size_t t = 0; t < evidence.length; t++) {
        if (t > 0 || !sweep->from_start)
            alpha_predict(shape, chain, alpha, prior, &guard);
        if (t % KERNEL_RESCALE == 0) {
            sum *= sweep->scales[t / KERNEL_RESCALE] = row_rescale(shape, prior, power);
            exponent += power;
        } else if (t % KERNEL_RESCALE == KERNEL_RESCALE - 2) {
            power = power_to_rescale(row_sum(shape, alpha)); // early, so that nothing waits for it
        }
        alpha_observe(shape, prior, (const vec *)evidence_row(evidence, shape.vectors * LANES, t),
                      alpha, &guard);
        if (alphas)
            row_copy(shape, alphas + (t + 1) * shape.vectors, alpha);
        if (probs) {
            double previous = sum;
            sum = row_sum(shape, alpha);
            probs[t] = sum / previous;
        }
    }

    sum = row_sum(shape, alpha);
    if (!(sum >= KERNEL_FLOOR) || !guard_holds(guard, chain, sweep))
        return false;
    row_copy(shape, (vec *)sweep->prior, prior);
    row_copy(shape, (vec *)after, alpha);
    sweep->after_lossy = vec_least(guard.least_last) < KERNEL_FLOOR;
    sweep->log_prob = log(sum / first_sum) - (double)exponent * M_LN2;
    return true;
}

static bool forward(const struct kernel_chain *chain, const double *before, struct sweep *sweep,
                    double *after)
{
    return WITH_SHAPE(chain, forward_loop, chain, before, sweep, after);
}

INLINE void posterior_add(struct shape shape, struct sweep_sums into, size_t t,
                          const vec *posterior)
{
    vec *sums = (vec *)into.states + (into.index ? into.index[t] : t) * shape.vectors;
    EACH_VECTOR(v, shape)
    sums[v] += posterior[v];
}

INLINE double sweep_scale(const struct sweep *sweep, size_t t)
{
    return t % KERNEL_RESCALE ? 1 : sweep->scales[t / KERNEL_RESCALE];
}

// With ratio(t) = posterior(t) / prior(t) and beta(t-1) = A ratio(t), the posterior is
// alpha * beta, the next ratio e * beta, and a move's expectation alpha(t-1, i) A(i, j) ratio(t,
// j). The guard bounds the ratios, once they are made 0 for the states that have no path.
INLINE void backward_loop(struct shape shape, const struct kernel_chain *chain,
                          const struct sweep *sweep, vec *result, struct sweep_sums into,
                          vec *ratios)
{
    const struct evidence evidence = sweep->evidence;
    const vec *alphas = (const vec *)sweep->alphas, *prior = (const vec *)sweep->prior;
    const vec zero = {0};
    vec ratio[MAX_VECTORS], beta[MAX_VECTORS], posterior[MAX_VECTORS];
    size_t t = evidence.length - 1, first = sweep->from_start;

    row_copy(shape, posterior, result);
    EACH_VECTOR(v, shape)
    ratio[v] = posterior[v] * sweep_scale(sweep, t) /
               vec_if_above(prior[v], zero, prior[v], vec_of(INFINITY));
    for (;; t--) {
        if (into.states)
            posterior_add(shape, into, t, posterior);
        if (t < first)
            break;
        row_copy(shape, ratios + t * shape.vectors, ratio);
        multiply(shape, SUM_OF_PRODUCTS, ratio, chain->inbound, beta);
        const vec *alpha = alphas + t * shape.vectors;
        EACH_VECTOR(v, shape)
        posterior[v] = alpha[v] * beta[v];
        if (t == 0)
            break;
        const vec *row = (const vec *)evidence_row(evidence, shape.vectors * LANES, t - 1);
        EACH_VECTOR(v, shape)
        ratio[v] = beta[v] * vec_if_above(alpha[v], zero, row[v] * sweep_scale(sweep, t - 1), zero);
    }
    row_copy(shape, result, posterior);

    if (into.transitions)
        outer_sum_add(shape, chain->states,
                      (struct outer_sum){(const double *)(alphas + first * shape.vectors),
                                         ratios + first * shape.vectors,
                                         (const vec *)chain->transition, evidence.length - first,
                                         (vec *)into.transitions});
}

static void backward(const struct kernel_chain *chain, const struct sweep *sweep, double *posterior,
                     struct sweep_sums into, double *scratch)
{
    WITH_SHAPE(chain, backward_loop, chain, sweep, (vec *)posterior, into, (vec *)scratch);
}
