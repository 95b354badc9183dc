// A chain's eigenvalues are those of its classes, so each class is taken alone. That is faster, and
// rounding cannot blur together the equal eigenvalues of different classes.
#include "daemon/math/chain/lambda2.h"

#include <math.h>

#include "common/base/cancel.h"
#include "daemon/math/chain/arnoldi.h"
#include "daemon/math/chain/dense.h"
#include "daemon/math/chain/stationary.h"

enum { QUICK_DENSE_STATES = 200 };
static const double TOLERANCE = 1e-8; // what is sought
static const double EXACT = 1e-6;     // any larger error makes the result an estimate

// Scaling by the roots of the stationary distribution keeps the eigenvalues, and makes a reversible
// class symmetric; unscaled, those of a long biased walk are lost to rounding. Subtracting that
// distribution from each row of a closed class turns its eigenvalue 1 into 0.
static struct eigenvalue dense_largest(const struct matrix *block, bool closed)
{
    size_t size = block->size;
    double *dense = dense_from_matrix(block), *shares = mem_new(size, sizeof *shares);
    stationary_solve(block, shares);
    for (size_t i = 0; i < size; i++) {
        double *row = dense + i * size;
        vector_add(row, closed ? -1 : 0, shares, size);
        for (size_t j = 0; j < size; j++)
            row[j] *= sqrt(MAX(shares[i], 1e-300) / MAX(shares[j], 1e-300));
    }
    struct eigenvalue value = eigen_largest(dense, size, NULL);
    free(shares);
    free(dense);
    return value;
}

static struct eigenvalue block_largest(const struct matrix *block, bool closed,
                                       struct effort effort)
{
    if (block->size > MIN(QUICK_DENSE_STATES, effort.dense_states)) {
        struct eigenvalue value = arnoldi_largest(block, closed, effort.steps, TOLERANCE);
        if (value.error <= TOLERANCE || block->size > effort.dense_states || cancel_requested())
            return value;
    }
    return dense_largest(block, closed);
}

bool lambda2_find(const struct matrix *matrix, const struct classes *classes, struct effort effort,
                  double *lambda2)
{
    double largest = 0, ceiling = 0;
    ARRAY_EACH (group, classes->list) {
        if (!group->period)
            continue;
        struct matrix *block = classes_block(classes, group, matrix);
        struct eigenvalue value = block_largest(block, group->closed, effort);
        largest = MAX(largest, value.modulus);
        ceiling = MAX(ceiling, value.modulus + value.error);
        matrix_free(block);
    }
    *lambda2 = largest < 1e-14 ? 0 : MIN(largest, 1);
    return ceiling <= largest + EXACT;
}
