// The eigenvalue of largest modulus of a dense matrix whose norm is about 1 or less, by LAPACK.
#pragma once

#include <stddef.h>

struct eigenvalue {
    double modulus;
    double error;     // a first-order bound on what rounding did to it
    double condition; // by how much an error in the matrix is magnified
    double tail;      // the modulus of the last entry of its eigenvector, of length 1
};

// Overwrites `columns`, the matrix. Fills `direction`, unless it is NULL, with a real vector from
// the plane of the eigenvector and its conjugate.
struct eigenvalue eigen_largest(double *columns, size_t size, double *direction);
