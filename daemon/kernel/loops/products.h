// Rows as vectors, and their products with matrices, in tiles of columns that fit the registers.
#pragma once

#include "daemon/kernel/loops/vector.h"

enum {
    MAX_VECTORS = KERNEL_MAX_STRIDE / LANES,
    SMALL_VECTORS = LANES == 8 ? 2 : 4, // rows up to this size stay in registers throughout

};

// `vectors` make a row; `states` is all of its lanes where that makes it a constant.
struct shape {
    size_t states, vectors;
    bool small;
};

#define EACH_VECTOR(v, shape)                                                                      \
    _Pragma("GCC unroll 4") for (size_t v = 0; (v) < (shape).vectors; (v)++)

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

INLINE vec row_spread(const vec *row, size_t i, struct shape shape)
{
    return vec_of(shape.small ? row[i / LANES][i % LANES] : ((const double *)row)[i]);
}

// Calls `tile(..., first, width)` with constant widths of at most 4 or 8, to cover the row.
#define FOR_TILES(shape, widest, tile, ...)                                                        \
    do {                                                                                           \
        size_t first = 0;                                                                          \
        for (; first + (widest) <= (shape).vectors; first += (widest))                             \
            tile(__VA_ARGS__, first, widest);                                                      \
        if ((widest) > 4 && (shape).vectors - first >= 4)                                          \
            tile(__VA_ARGS__, first, 4), first += 4;                                               \
        if ((shape).vectors - first == 3)                                                          \
            tile(__VA_ARGS__, first, 3);                                                           \
        else if ((shape).vectors - first == 2)                                                     \
            tile(__VA_ARGS__, first, 2);                                                           \
        else if ((shape).vectors - first == 1)                                                     \
            tile(__VA_ARGS__, first, 1);                                                           \
    } while (0)

// Viterbi's algorithm is the forward one with max and + in place of + and *.
enum semiring { SUM_OF_PRODUCTS, MAX_OF_SUMS };

INLINE vec ring_add(enum semiring ring, vec a, vec b)
{
    return ring == MAX_OF_SUMS ? (vec)vec_max(a, b) : a + b;
}

INLINE vec ring_times(enum semiring ring, vec a, vec b)
{
    return ring == MAX_OF_SUMS ? vec_add_aside(a, b) : a * b;
}

// A narrow tile splits each sum into parts, which do not wait for each other.
INLINE void multiply_tile(struct shape shape, enum semiring ring, const vec *row, const vec *matrix,
                          vec *out, size_t first, size_t width)
{
    const size_t parts = width > 4 ? 1 : LANES == 8 || (LANES == 4 && width <= 2) ? 4 : 2;
    vec sums[16];
    matrix += first;
    UNROLL
    for (size_t k = 0; k < parts * width; k++)
        sums[k] = ring_times(ring, row_spread(row, k / width, shape),
                             matrix[k / width * shape.vectors + k % width]);
#pragma GCC unroll 4
    for (size_t i = parts; i < shape.states; i += parts) {
        UNROLL
        for (size_t k = 0; k < parts * width; k++) {
            size_t from = i + k / width;
            sums[k] = ring_add(ring,
                               ring_times(ring, row_spread(row, from, shape),
                                          matrix[from * shape.vectors + k % width]),
                               sums[k]);
        }
    }
    UNROLL
    for (size_t v = 0; v < width; v++) {
        vec sum = parts > 1 ? ring_add(ring, sums[v], sums[width + v]) : sums[v];
        if (parts > 2)
            sum = ring_add(ring, sum, ring_add(ring, sums[2 * width + v], sums[3 * width + v]));
        out[first + v] = sum;
    }
}

// out = row * matrix
INLINE void multiply(struct shape shape, enum semiring ring, const vec *row, const double *matrix,
                     vec *out)
{
    FOR_TILES(shape, 8, multiply_tile, shape, ring, row, (const vec *)matrix, out);
}

// sums(i, j) += weights(i, j) * sum_t left(t, i) * right(t, j)
struct outer_sum {
    const double *left;
    const vec *right, *weights;
    size_t length;
    vec *sums;
};

INLINE void outer_sum_tile(struct shape shape, size_t states, struct outer_sum outer, size_t first,
                           size_t width)
{
    const size_t height = LANES == 2 ? 2 : 4, stride = shape.vectors * LANES;
    for (size_t i = 0; i < states; i += height) {
        vec sums[16] = {0};
        for (size_t t = 0; t < outer.length; t++) {
            UNROLL
            for (size_t k = 0; k < height * width; k++)
                sums[k] += outer.left[t * stride + i + k / width] *
                           outer.right[t * shape.vectors + first + k % width];
        }
        UNROLL
        for (size_t k = 0; k < height * width; k++) {
            size_t at = (i + k / width) * shape.vectors + first + k % width;
            if (i + k / width < states)
                outer.sums[at] += sums[k] * outer.weights[at];
        }
    }
}

INLINE void outer_sum_add(struct shape shape, size_t states, struct outer_sum outer)
{
    FOR_TILES(shape, LANES == 4 ? 3 : 4, outer_sum_tile, shape, states, outer);
}
