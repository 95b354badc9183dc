// Products of rows and matrices, in tiles of columns that fit the registers.
#pragma once

#include "vector.h"

enum {
    MAX_VECTORS = KERNEL_MAX_STRIDE / LANES,
    SMALL_VECTORS = LANES == 8 ? 2 : 4, // rows up to this size stay in registers throughout
    SUMS = 8,                           // independent sums that keep the multipliers busy
};

// `vectors` make a row; `states` is all of its lanes where that makes it a constant.
struct shape {
    size_t states, vectors;
    bool small;
};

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

// A narrow tile splits each sum into parts, which do not wait for each other.
INLINE void multiply_tile(struct shape shape, const vec *row, const vec *matrix, vec *out,
                          size_t first, size_t width)
{
    const size_t parts = width > 4 ? 1 : width > 2 || LANES == 2 ? 2 : 4;
    vec sums[SUMS];
    matrix += first;
    UNROLL
    for (size_t k = 0; k < parts * width; k++)
        sums[k] = row_spread(row, k / width, shape) * matrix[k / width * shape.vectors + k % width];
#pragma GCC unroll 4
    for (size_t i = parts; i < shape.states; i += parts) {
        UNROLL
        for (size_t k = 0; k < parts * width; k++)
            sums[k] += row_spread(row, i + k / width, shape) *
                       matrix[(i + k / width) * shape.vectors + k % width];
    }
    UNROLL
    for (size_t v = 0; v < width; v++) {
        vec sum = parts > 1 ? sums[v] + sums[width + v] : sums[v];
        out[first + v] = parts > 2 ? sum + (sums[2 * width + v] + sums[3 * width + v]) : sum;
    }
}

// out = row * matrix
INLINE void multiply(struct shape shape, const vec *row, const double *matrix, vec *out)
{
    FOR_TILES(shape, SUMS, multiply_tile, shape, row, (const vec *)matrix, out);
}

INLINE void maximise_tile(struct shape shape, const vec *row, const vec *matrix, vec *out,
                          hmm_state *back, size_t first, size_t width)
{
    vec best[4], from[4], number = vec_of(WHOLE_BIAS);
    matrix += first;
    UNROLL
    for (size_t v = 0; v < width; v++)
        best[v] = row_spread(row, 0, shape) + matrix[v], from[v] = number;
    UNROLL
    for (size_t i = 1; i < shape.states; i++) {
        number = (vec)((vec_bits)number + 1);
        UNROLL
        for (size_t v = 0; v < width; v++) {
            vec way = row_spread(row, i, shape) + matrix[i * shape.vectors + v];
            from[v] = vec_if_above(way, best[v], number, from[v]);
            best[v] = vec_max(way, best[v]);
        }
    }
    UNROLL
    for (size_t v = 0; v < width; v++) {
        out[first + v] = best[v];
        vec_store_states(from[v], back + (first + v) * LANES);
    }
}

// out(j) = max_i row(i) + matrix(i, j), and back(j) is the first i that gives it.
INLINE void maximise(struct shape shape, const vec *row, const double *matrix, vec *out,
                     hmm_state *back)
{
    FOR_TILES(shape, 4, maximise_tile, shape, row, (const vec *)matrix, out, back);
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
