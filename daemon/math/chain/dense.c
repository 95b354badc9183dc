#include "daemon/math/chain/dense.h"

#include <math.h>

#include "common/base/cancel.h"
#include "common/base/mem.h"

double *dense_from_matrix(const struct matrix *matrix)
{
    size_t size = matrix->size;
    double *dense = mem_new(size * size, sizeof *dense);
    for (uint32_t from = 0; from < size; from++) {
        double *row = dense + from * size;
        vector_add(row, matrix_backoff_share(matrix, from), matrix->backoff, size);
        for (size_t e = matrix->row_start[from]; e < matrix->row_start[from + 1]; e++)
            row[matrix->column[e]] += matrix->p[e];
    }
    return dense;
}

void dense_step(const double *dense, size_t size, const double *from, double *restrict to)
{
    memset(to, 0, size * sizeof *to);
    size_t i = 0;
    for (; i + 4 <= size; i += 4) { // four rows to each pass over `to`
        const double *row = dense + i * size, *weight = from + i;
        if (weight[0] != 0 || weight[1] != 0 || weight[2] != 0 || weight[3] != 0)
            for (size_t j = 0; j < size; j++)
                to[j] += weight[0] * row[j] + weight[1] * row[size + j] +
                         weight[2] * row[2 * size + j] + weight[3] * row[3 * size + j];
    }
    for (; i < size; i++)
        vector_add(to, from[i], dense + i * size, size);
}

double *dense_multiply(const double *left, const double *right, size_t size)
{
    double *product = mem_new(size * size, sizeof *product);
    for (size_t i = 0; i < size && !cancel_requested(); i++) {
        dense_step(right, size, left + i * size, product + i * size);
        vector_normalise(product + i * size, size);
    }
    return product;
}

double vector_sum(const double *vector, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += vector[i];
    return sum;
}

double vector_dot(const double *a, const double *b, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

void vector_scale(double *vector, double factor, size_t size)
{
    for (size_t i = 0; i < size; i++)
        vector[i] *= factor;
}

void vector_add(double *restrict to, double factor, const double *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] += factor * from[i];
}

double vector_distance(const double *a, const double *b, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += fabs(a[i] - b[i]);
    return sum / 2;
}

void vector_normalise(double *vector, size_t size)
{
    double sum = vector_sum(vector, size);
    for (size_t i = 0; i < size; i++)
        vector[i] = vector[i] > 1e-150 * sum ? vector[i] / sum : 0;
}
