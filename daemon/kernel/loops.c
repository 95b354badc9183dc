// The vector loops, across destination states. This file is compiled once for each variant.
#include <string.h>

#include "products.h"

#ifndef VARIANT
#define VARIANT baseline
#endif

#define EACH_VECTOR(v, shape) UNROLL for (size_t v = 0; (v) < (shape).vectors; (v)++)

// Calls `loop(shape, ...)`, with a constant shape where the rows are small.
#define WITH_SHAPE(chain, loop, ...)                                                               \
    ((chain)->stride == LANES                   ? loop(small_shape(1), __VA_ARGS__)                \
     : (chain)->stride == 2 * LANES             ? loop(small_shape(2), __VA_ARGS__)                \
     : (chain)->stride == SMALL_VECTORS * LANES ? loop(small_shape(SMALL_VECTORS), __VA_ARGS__)    \
                                                : loop(any_shape(chain), __VA_ARGS__))

INLINE struct shape small_shape(size_t vectors)
{
    return (struct shape){vectors * LANES, vectors, true};
}

INLINE struct shape any_shape(const struct kernel_chain *chain)
{
    if (chain->stride < LANES)
        __builtin_unreachable();
    return (struct shape){chain->states, chain->stride / LANES, false};
}

INLINE void row_copy(struct shape shape, vec *to, const vec *from)
{
    EACH_VECTOR(v, shape)
    to[v] = from[v];
}

INLINE double row_sum(struct shape shape, const vec *row)
{
    vec sum = row[0];
    for (size_t v = 1; v < shape.vectors; v++)
        sum += row[v];
    return vec_sum(sum);
}

// Scales a row to a sum near 1, by a power of two so that no digit changes. Adds to `exponent`.
INLINE double row_rescale(struct shape shape, vec *row, int64_t *exponent)
{
    union {
        double value;
        int64_t bits;
    } scale = {row_sum(shape, row)};
    int64_t power = 1023 - (scale.bits >> 52 & 0x7ff);
    *exponent += power;
    scale.bits = (int64_t)((uint64_t)(1023 + power) << 52);
    EACH_VECTOR(v, shape)
    row[v] *= scale.value;
    return scale.value;
}

static void log_rows(struct evidence evidence, size_t stride, double *out)
{
    for (size_t t = 0; t < evidence.length; t++) {
        const vec *row = (const vec *)evidence_row(evidence, stride, t);
        for (size_t v = 0; v < stride / LANES; v++)
            ((vec *)(out + t * stride))[v] = vec_log(row[v]);
    }
}

static void multiply_row(const struct kernel_chain *chain, const double *row, const double *matrix,
                         double *out)
{
    multiply(any_shape(chain), (const vec *)row, matrix, (vec *)out);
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
    multiply(shape, alpha, chain->transition, prior);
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
    int64_t exponent = 0;

    row_copy(shape, alpha, (const vec *)(sweep->from_start ? chain->start : before));
    row_copy(shape, prior, alpha);
    double first_sum = sweep->from_start ? 1 : row_sum(shape, alpha), sum = first_sum;
    EACH_VECTOR(v, shape)
    guard.least_last = least_of_positive(guard.least_last, alpha[v], alpha[v]);
    if (alphas)
        row_copy(shape, alphas, alpha);

    for (size_t t = 0; t < evidence.length; t++) {
        if (t > 0 || !sweep->from_start)
            alpha_predict(shape, chain, alpha, prior, &guard);
        if (t % KERNEL_RESCALE == 0)
            sum *= sweep->scales[t / KERNEL_RESCALE] = row_rescale(shape, prior, &exponent);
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
        multiply(shape, ratio, chain->inbound, beta);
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

INLINE void viterbi_loop(struct shape shape, const struct kernel_chain *chain, struct evidence logs,
                         vec *result, hmm_state *back)
{
    const size_t stride = shape.vectors * LANES;
    const double *matrix = chain->log_transition;
    vec scores[MAX_VECTORS], best[MAX_VECTORS];
    row_copy(shape, scores, result);
    for (size_t t = 0; t < logs.length; t++) {
        maximise(shape, scores, matrix, best, back + t * stride);
        EACH_VECTOR(v, shape)
        scores[v] = best[v] + ((const vec *)evidence_row(logs, stride, t))[v];
    }
    row_copy(shape, result, scores);
}

static void viterbi(const struct kernel_chain *chain, struct evidence logs, double *scores,
                    hmm_state *back)
{
    WITH_SHAPE(chain, viterbi_loop, chain, logs, (vec *)scores, back);
}

#define DEFINE_NAMED(name)                                                                         \
    const struct kernel kernel_##name = {#name,   LANES,    log_rows, multiply_row,                \
                                         forward, backward, viterbi}
#define DEFINE_VARIANT(name) DEFINE_NAMED(name)
DEFINE_VARIANT(VARIANT);
