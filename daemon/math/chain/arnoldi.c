#include "daemon/math/chain/arnoldi.h"

#include <math.h>

#include "common/base/cancel.h"
#include "common/base/mem.h"
#include "common/base/rng.h"
#include "daemon/math/chain/dense.h"

enum {
    BASIS = 30,
    UPKEEP = 3, // about how many steps it costs to orthogonalise a vector
};

struct arnoldi {
    const struct matrix *block;
    bool closed;
    void (*multiply)(const struct matrix *block, const double *from, double *to);
    uint64_t power; // the iteration is on P^power, which draws close eigenvalues apart
    double *basis;  // BASIS + 1 orthonormal vectors
    double *scratch;
    double hessenberg[BASIS][BASIS + 1]; // by columns
};

// In a closed class the constant vector has eigenvalue 1, and is the only one that this removes.
static void arnoldi_deflate(const struct arnoldi *arnoldi, double *vector)
{
    size_t size = arnoldi->block->size;
    double mean = arnoldi->closed ? vector_sum(vector, size) / (double)size : 0;
    for (size_t i = 0; i < size; i++)
        vector[i] -= mean;
}

static double vector_to_unit(double *vector, size_t size)
{
    double length = sqrt(vector_dot(vector, vector, size));
    vector_scale(vector, length > 0 ? 1 / length : 0, size);
    return length;
}

// Adds the basis vector after `last`, and returns its length before scaling.
static double arnoldi_extend(struct arnoldi *arnoldi, size_t last)
{
    size_t size = arnoldi->block->size;
    double *next = arnoldi->basis + (last + 1) * size, *column = arnoldi->hessenberg[last];
    for (uint64_t i = 0; i < arnoldi->power && !cancel_requested(); i++) {
        memcpy(arnoldi->scratch, i ? next : next - size, size * sizeof *next);
        arnoldi->multiply(arnoldi->block, arnoldi->scratch, next);
    }
    memset(column, 0, sizeof *arnoldi->hessenberg);
    for (int pass = 0; pass < 2; pass++) { // the second removes what rounding left
        arnoldi_deflate(arnoldi, next);
        for (size_t i = 0; i <= last; i++) {
            double overlap = vector_dot(next, arnoldi->basis + i * size, size);
            vector_add(next, -overlap, arnoldi->basis + i * size, size);
            column[i] += overlap;
        }
    }
    return column[last + 1] = vector_to_unit(next, size);
}

// Builds a basis on its first vector, which it then replaces with the best eigenvector found.
static struct eigenvalue arnoldi_round(struct arnoldi *arnoldi)
{
    size_t size = arnoldi->block->size, count = 0;
    arnoldi_deflate(arnoldi, arnoldi->basis);
    vector_to_unit(arnoldi->basis, size);
    double remainder;
    do
        remainder = arnoldi_extend(arnoldi, count++);
    while (count < BASIS && remainder > 1e-13);

    double columns[BASIS * BASIS], direction[BASIS];
    for (size_t i = 0; i < count; i++)
        memcpy(columns + i * count, arnoldi->hessenberg[i], count * sizeof *columns);
    struct eigenvalue value = eigen_largest(columns, count, direction);
    vector_scale(arnoldi->basis, direction[0], size);
    for (size_t i = 1; i < count; i++)
        vector_add(arnoldi->basis, direction[i], arnoldi->basis + i * size, size);

    double root = 1 / (double)arnoldi->power;
    double error = value.error + (remainder > 1e-13 ? remainder * value.tail * value.condition : 0);
    value.error = pow(value.modulus + error, root) - pow(value.modulus, root);
    value.modulus = pow(value.modulus, root);
    return value;
}

static struct eigenvalue arnoldi_run(struct arnoldi arnoldi, double steps, double tolerance)
{
    uint32_t size = arnoldi.block->size;
    arnoldi.scratch = mem_new((size_t)size * (BASIS + 2), sizeof(double));
    arnoldi.basis = arnoldi.scratch + size;
    arnoldi.power = 1;
    struct rng rng = {0};
    for (uint32_t i = 0; i < size; i++)
        arnoldi.basis[i] = rng_uniform(&rng);

    struct eigenvalue value;
    double left = steps / BASIS;
    do {
        value = arnoldi_round(&arnoldi);
        left -= (double)arnoldi.power + UPKEEP;
        double helpful = -3 / log(MIN(value.modulus, 1 - 1e-9)); // shrinks it to about 0.05
        arnoldi.power = (uint64_t)MAX(1, MIN(MIN(helpful, left), 8 * (double)arnoldi.power));
    } while (value.error > tolerance && left >= 1 && !cancel_requested());
    free(arnoldi.scratch);
    return value;
}

// Far from a symmetric matrix, the iteration can settle on a number that is no eigenvalue. So an
// answer stands only if multiplying from the other side finds it too.
struct eigenvalue arnoldi_largest(const struct matrix *block, bool closed, uint64_t steps,
                                  double tolerance)
{
    struct arnoldi arnoldi = {.block = block, .closed = closed, .multiply = matrix_expect};
    struct eigenvalue value = arnoldi_run(arnoldi, (double)steps / 2, tolerance);
    if (value.error > tolerance)
        return value;
    arnoldi.multiply = matrix_step;
    struct eigenvalue check = arnoldi_run(arnoldi, (double)steps / 2, tolerance);
    value.error = MAX(value.error, fabs(value.modulus - check.modulus));
    return value;
}
