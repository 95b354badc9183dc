// The loops for evidence that is numbers. reference.c has the same in plain code.
#pragma once

#include "daemon/kernel/loops/scaled.h"

INLINE void row_add_density(struct shape shape, vec *row, const vec *terms, double x)
{
    EACH_VECTOR(v, shape)
    {
        const vec *term = terms + v;
        vec gap = x - term[TERM_CENTRE * shape.vectors];
        row[v] +=
            term[TERM_CONSTANT * shape.vectors] +
            gap * (term[TERM_LINEAR * shape.vectors] + gap * term[TERM_SQUARE * shape.vectors]);
    }
}

INLINE void densities_loop(struct shape shape, struct evidence numbers, vec *out, double *shifts)
{
    const size_t width = numbers.densities->width;
    const vec *terms = (const vec *)numbers.densities->terms;
    const double *x = numbers.rows;
    vec row[MAX_VECTORS];
    for (size_t t = 0; t < numbers.length; t++, x += width, out += shape.vectors) {
        row_copy(shape, row, terms);
        for (size_t d = 0; d < width; d++)
            if (!isnan(x[d]))
                row_add_density(shape, row, terms + (1 + d * DENSITY_TERMS) * shape.vectors, x[d]);
        vec tops = row[0];
        for (size_t v = 1; v < shape.vectors; v++)
            tops = vec_max(tops, row[v]);
        tops = vec_greatest(tops);
        shifts[t] = tops[0];
        EACH_VECTOR(v, shape)
        out[v] = row[v] - tops;
    }
}

static void densities(const struct kernel_chain *chain, struct evidence numbers, double *out,
                      double *shifts)
{
    WITH_SHAPE(chain, densities_loop, numbers, (vec *)out, shifts);
}

static bool exp_rows(double *logs, size_t count)
{
    vec *cells = (vec *)logs, least = {0};
    for (size_t v = 0; v < count / LANES; v++) {
        least = vec_min(least, vec_if_above(cells[v], vec_of(-INFINITY), cells[v], vec_of(0)));
        cells[v] = vec_exp(cells[v]);
    }
    return vec_least(least) <= LOG_OF_NOTHING;
}

// Two passes, since squares about any point but the mean would cancel.
static void moments(const struct kernel_chain *chain, struct evidence numbers, size_t column,
                    const double *weights, double *out)
{
    const size_t vectors = any_shape(chain).vectors, width = numbers.densities->width;
    const double *x = numbers.rows + column;
    for (size_t v = 0; v < vectors; v++) {
        const vec *w = (const vec *)weights + v, zero = {0};
        vec weight = zero, sum = zero, squares = zero;
        for (size_t t = 0; t < numbers.length; t++)
            if (!isnan(x[t * width])) {
                weight += w[t * vectors];
                sum += w[t * vectors] * x[t * width];
            }
        vec mean = sum / vec_if_above(weight, zero, weight, vec_of(1));
        for (size_t t = 0; t < numbers.length; t++)
            if (!isnan(x[t * width]))
                squares += w[t * vectors] * (x[t * width] - mean) * (x[t * width] - mean);
        ((vec *)out)[v] = weight;
        ((vec *)out)[vectors + v] = mean;
        ((vec *)out)[2 * vectors + v] = squares;
    }
}
