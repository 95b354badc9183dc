// Square matrices written out by rows, for chains small enough to take powers of.
#pragma once

#include "daemon/math/chain/matrix.h"

enum { MAX_DENSE_STATES = 1024 };

// Both results are for free().
double *dense_from_matrix(const struct matrix *matrix);
// The product of two transition matrices, its rows rescaled so that rounding cannot build up.
double *dense_multiply(const double *left, const double *right, size_t size);
// to = from P.
void dense_step(const double *dense, size_t size, const double *from, double *to);

double vector_sum(const double *vector, size_t size);
double vector_dot(const double *a, const double *b, size_t size);
void vector_scale(double *vector, double factor, size_t size);
// to += factor * from.
void vector_add(double *to, double factor, const double *from, size_t size);
// Half the sum of absolute differences: between distributions, their total variation.
double vector_distance(const double *a, const double *b, size_t size);
// Scales to a sum of 1, and drops what is so small that its products would be denormal.
void vector_normalise(double *vector, size_t size);
