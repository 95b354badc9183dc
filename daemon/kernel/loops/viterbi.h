// The Viterbi algorithm, in logarithms.
#pragma once

#include <string.h>
#include <sys/param.h>

#include "daemon/kernel/loops/products.h"
#include "daemon/kernel/survivors.h"

// A way into each state of a vector.
struct way {
    vec score, from;
};

INLINE struct way way_better(struct way a, struct way b)
{
    return (struct way){vec_max(b.score, a.score), vec_if_above(b.score, a.score, b.from, a.from)};
}

INLINE struct way way_from(struct shape shape, const vec *scores, const vec *column, size_t i)
{
    vec score = row_spread(scores, i, shape), move = column[i * shape.vectors];
    return (struct way){shape.vectors > 1 ? vec_add_aside(score, move) : score + move,
                        vec_of(WHOLE_BIAS + (double)i)};
}

// The best of the ways from states i to i + 3, compared in pairs so that few wait for each other.
INLINE struct way way_from_four(struct shape shape, const vec *scores, const vec *column, size_t i)
{
    return way_better(
        way_better(way_from(shape, scores, column, i), way_from(shape, scores, column, i + 1)),
        way_better(way_from(shape, scores, column, i + 2), way_from(shape, scores, column, i + 3)));
}

// With few states, every predecessor is noted on the way.
INLINE void viterbi_eager(struct shape shape, const struct kernel_chain *chain,
                          struct evidence logs, vec *result, hmm_state *back)
{
    const vec *matrix = (const vec *)chain->log_transition;
    const size_t states = chain->states;
    vec scores[SMALL_VECTORS];
    struct way best[SMALL_VECTORS];
    row_copy(shape, scores, result);
    for (size_t t = 0; t < logs.length; t++) {
        EACH_VECTOR(v, shape)
        best[v] = way_from_four(shape, scores, matrix + v, 0);
        UNROLL
        for (size_t i = 4; i < shape.states; i += 4) {
            if (i >= states)
                break;
            EACH_VECTOR(v, shape)
            best[v] = way_better(best[v], way_from_four(shape, scores, matrix + v, i));
        }
        EACH_VECTOR(v, shape)
        {
            scores[v] = best[v].score + ((const vec *)evidence_row(logs, shape.states, t))[v];
            vec_store_states(best[v].from, back + t * shape.states + v * LANES);
        }
    }
    row_copy(shape, result, scores);
}

// With two, moving the scores between lanes would take as long as the arithmetic.
static void viterbi_pair(const double *moves, struct evidence logs, double *scores, hmm_state *back)
{
    double first = scores[0], second = scores[1];
    for (size_t t = 0; t < logs.length; t++) {
        double next[2];
        UNROLL
        for (size_t j = 0; j < 2; j++) {
            double a = first + moves[j], b = second + moves[2 + j];
            next[j] = (b > a ? b : a) + evidence_row(logs, 2, t)[j];
            back[2 * t + j] = (hmm_state)isgreater(b, a);
        }
        first = next[0], second = next[1];
    }
    scores[0] = first, scores[1] = second;
}

// The first state whose score and way into a state add up to `best`.
INLINE size_t find_predecessor(struct shape shape, const vec *scores, const vec *ways, double best)
{
    for (size_t first = 0; first < shape.vectors; first += 64 / LANES) {
        uint64_t found = 0;
        for (size_t v = MIN(first + 64 / LANES, shape.vectors); v-- > first;)
            found = found << LANES | vec_equal_lanes(scores[v] + ways[v], vec_of(best));
        if (found)
            return first * LANES + (size_t)__builtin_ctzll(found);
    }
    return 0;
}

INLINE void row_add_logs(struct shape shape, vec *out, const vec *row, struct evidence logs,
                         size_t t)
{
    for (size_t v = 0; v < shape.vectors; v++)
        out[v] = row[v] + ((const vec *)evidence_row(logs, shape.vectors * LANES, t))[v];
}

enum { LAZY_CELLS = 8192 };

// With many, noting them costs twice as much as the scores do, and paths soon merge. So only the
// predecessors on surviving paths are found, afterwards. For up to LAZY_CELLS / stride symbols.
static void viterbi_lazy(const struct kernel_chain *chain, struct evidence logs, vec *result,
                         hmm_state *back)
{
    const struct shape shape = any_shape(chain);
    _Alignas(64) vec bests[LAZY_CELLS / LANES], first[MAX_VECTORS], scores[MAX_VECTORS];
    row_copy(shape, first, result);
    for (size_t t = 0; t < logs.length; t++) {
        multiply(shape, MAX_OF_SUMS, t ? scores : first, chain->log_transition,
                 bests + t * shape.vectors);
        row_add_logs(shape, scores, bests + t * shape.vectors, logs, t);
    }
    row_copy(shape, result, scores);

    struct survivors live;
    survivors_begin(&live, (const double *)result, chain->states);
    memset(back, 0, logs.length * chain->stride * sizeof *back);
    for (size_t t = logs.length; t-- > 0;) {
        if (t > 0)
            row_add_logs(shape, scores, bests + (t - 1) * shape.vectors, logs, t - 1);
        hmm_state *row = back + t * chain->stride;
        for (size_t k = 0; k < live.count; k++) {
            size_t j = live.states[k];
            row[j] = (hmm_state)find_predecessor(
                shape, t ? scores : first, (const vec *)chain->log_inbound + j * shape.vectors,
                ((const double *)bests)[t * chain->stride + j]);
        }
        survivors_step_back(&live, row);
    }
}

static void viterbi(const struct kernel_chain *chain, struct evidence logs, double *scores,
                    hmm_state *back)
{
    size_t stride = chain->stride;
    if (stride == 2)
        viterbi_pair(chain->log_transition, logs, scores, back);
    else if (stride / LANES == 1 && LANES > 2)
        viterbi_eager(small_shape(1), chain, logs, (vec *)scores, back);
    else if (stride / LANES == 2)
        viterbi_eager(small_shape(2), chain, logs, (vec *)scores, back);
    else if (stride / LANES == SMALL_VECTORS)
        viterbi_eager(small_shape(SMALL_VECTORS), chain, logs, (vec *)scores, back);
    else
        for (size_t t = 0, count; t < logs.length; t += count) {
            count = MIN(logs.length - t, LAZY_CELLS / stride);
            viterbi_lazy(chain, evidence_slice(logs, stride, t, count), (vec *)scores,
                         back + t * stride);
        }
}
