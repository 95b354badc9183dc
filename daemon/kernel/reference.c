// The scalar reference, against which the vector loops are tested: plain code, all in logarithms.
#include "daemon/kernel/kernel.h"

#include <math.h>
#include <string.h>

// exp(x) is 0 below this, and slow to say so.
#define LOG_OF_NOTHING (-745.2)

// Turns logarithms into weights of which the largest is 1, and returns that one's logarithm.
static double weights_of_logs(double *values, size_t count, double *sum)
{
    double top = -INFINITY;
    for (size_t i = 0; i < count; i++)
        top = values[i] > top ? values[i] : top;
    *sum = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] > top + LOG_OF_NOTHING ? exp(values[i] - top) : 0;
        *sum += values[i];
    }
    return top;
}

static double reference_normalise(const struct kernel_chain *chain, double *logs)
{
    size_t count = chain->states;
    double weights[KERNEL_MAX_STRIDE], sum;
    memcpy(weights, logs, count * sizeof *logs);
    double top = weights_of_logs(weights, count, &sum);
    if (top == -INFINITY)
        return top;
    double total = top + log(sum);
    for (size_t i = 0; i < count; i++)
        logs[i] -= total;
    return total;
}

// The shares of the ways into state j: alpha(i) A(i, j) is weights[i] * exp(the result).
static double weigh_ways_in(const struct kernel_chain *chain, const double *before, size_t j,
                            double *weights, double *sum)
{
    for (size_t i = 0; i < chain->states; i++)
        weights[i] = before[i] + chain->log_inbound[j * chain->stride + i];
    return weights_of_logs(weights, chain->states, sum);
}

static double log_prior(const struct kernel_chain *chain, const double *before, size_t j)
{
    double weights[KERNEL_MAX_STRIDE], sum;
    double top = weigh_ways_in(chain, before, j, weights, &sum);
    return top == -INFINITY ? top : top + log(sum);
}

// alpha'(j) = e(j) sum_i alpha(i) A(i, j)  (Rabiner 1989, equation 20)
static double reference_forward(const struct kernel_chain *chain, const double *before,
                                const double *row, double *after)
{
    for (size_t j = 0; j < chain->stride; j++) {
        after[j] = -INFINITY;
        if (j < chain->states && row[j] > -INFINITY)
            after[j] = row[j] + (before ? log_prior(chain, before, j) : chain->log_start[j]);
    }
    return reference_normalise(chain, after);
}

// Given the next state, later symbols say no more about this one, so the posterior of state j is
// shared out among the ways into it: xi(i, j) = gamma'(j) alpha(i) A(i, j) / prior(j).
static void reference_backward(const struct kernel_chain *chain, const double *before,
                               double *posterior, double *transitions)
{
    double later[KERNEL_MAX_STRIDE], weights[KERNEL_MAX_STRIDE], sum;
    memcpy(later, posterior, chain->states * sizeof *later);
    memset(posterior, 0, chain->states * sizeof *posterior);
    for (size_t j = 0; j < chain->states; j++) {
        if (later[j] == 0 || weigh_ways_in(chain, before, j, weights, &sum) == -INFINITY)
            continue;
        double share = later[j] / sum;
        for (size_t i = 0; i < chain->states; i++) {
            posterior[i] += weights[i] * share;
            if (transitions)
                transitions[i * chain->stride + j] += weights[i] * share;
        }
    }
}

static void reference_log(struct evidence evidence, size_t stride, double *out)
{
    for (size_t t = 0; t < evidence.length; t++)
        for (size_t i = 0; i < stride; i++)
            out[t * stride + i] = log(evidence_row(evidence, stride, t)[i]);
}

static void reference_multiply(const struct kernel_chain *chain, const double *row,
                               const double *matrix, double *out)
{
    memset(out, 0, chain->stride * sizeof *out);
    for (size_t i = 0; i < chain->states; i++)
        for (size_t j = 0; j < chain->states; j++)
            out[j] += row[i] * matrix[i * chain->stride + j];
}

static bool always_decline(const struct kernel_chain *chain, const double *before,
                           struct sweep *sweep, double *after)
{
    (void)chain, (void)before, (void)sweep, (void)after;
    return false;
}

// delta'(j) = log e(j) + max_i (delta(i) + log A(i, j))  (Rabiner 1989, equation 105b)
static void reference_viterbi(const struct kernel_chain *chain, struct evidence logs,
                              double *scores, hmm_state *back)
{
    double before[KERNEL_MAX_STRIDE];
    for (size_t t = 0; t < logs.length; t++, back += chain->stride) {
        memcpy(before, scores, chain->stride * sizeof *scores);
        for (size_t j = 0; j < chain->states; j++) {
            const double *ways = chain->log_inbound + j * chain->stride;
            size_t best = 0;
            for (size_t i = 1; i < chain->states; i++)
                if (before[i] + ways[i] > before[best] + ways[best])
                    best = i;
            scores[j] = before[best] + ways[best] + evidence_row(logs, chain->stride, t)[j];
            back[j] = (hmm_state)best;
        }
    }
}

static double log_density(const struct densities *densities, size_t stride, const double *numbers,
                          size_t state)
{
    double sum = densities->terms[state];
    for (size_t d = 0; d < densities->width; d++) {
        const double *term = densities->terms + (1 + d * DENSITY_TERMS) * stride + state;
        double gap = numbers[d] - term[TERM_CENTRE * stride];
        if (!isnan(numbers[d]))
            sum += term[TERM_CONSTANT * stride] +
                   gap * (term[TERM_LINEAR * stride] + gap * term[TERM_SQUARE * stride]);
    }
    return sum;
}

static void reference_densities(const struct kernel_chain *chain, struct evidence numbers,
                                double *out, double *shifts)
{
    for (size_t t = 0; t < numbers.length; t++, out += chain->stride) {
        shifts[t] = -INFINITY;
        for (size_t i = 0; i < chain->stride; i++) {
            out[i] = log_density(numbers.densities, chain->stride,
                                 numbers.rows + t * numbers.densities->width, i);
            shifts[t] = fmax(shifts[t], out[i]);
        }
        for (size_t i = 0; i < chain->stride; i++)
            out[i] -= shifts[t];
    }
}

static bool reference_exp(double *logs, size_t count)
{
    bool lost = false;
    for (size_t i = 0; i < count; i++) {
        bool finite = logs[i] > -INFINITY;
        logs[i] = exp(logs[i]);
        lost |= finite && logs[i] == 0;
    }
    return lost;
}

static void reference_moments(const struct kernel_chain *chain, struct evidence numbers,
                              size_t column, const double *weights, double *out)
{
    const size_t stride = chain->stride, width = numbers.densities->width;
    const double *x = numbers.rows + column;
    for (size_t i = 0; i < stride; i++) {
        double weight = 0, sum = 0, squares = 0;
        for (size_t t = 0; t < numbers.length; t++)
            if (!isnan(x[t * width])) {
                weight += weights[t * stride + i];
                sum += weights[t * stride + i] * x[t * width];
            }
        double mean = weight > 0 ? sum / weight : 0;
        for (size_t t = 0; t < numbers.length; t++)
            if (!isnan(x[t * width]))
                squares += weights[t * stride + i] * pow(x[t * width] - mean, 2);
        out[i] = weight;
        out[stride + i] = mean;
        out[2 * stride + i] = squares;
    }
}

const struct kernel kernel_reference = {.name = "reference",
                                        .lanes = 1,
                                        .log = reference_log,
                                        .multiply = reference_multiply,
                                        .forward = always_decline,
                                        .log_forward = reference_forward,
                                        .log_backward = reference_backward,
                                        .log_normalise = reference_normalise,
                                        .viterbi = reference_viterbi,
                                        .densities = reference_densities,
                                        .exp = reference_exp,
                                        .moments = reference_moments};
