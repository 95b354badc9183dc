#include "daemon/math/chain/eigen.h"

#include <complex.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdbool.h>

#include "common/base/mem.h"

struct spectrum {
    size_t size;
    double *real, *imaginary, *inverse_condition, *vectors; // as LAPACK's dgeevx leaves them
};

static double complex spectrum_value(const struct spectrum *spectrum, size_t i)
{
    return spectrum->real[i] + spectrum->imaginary[i] * I;
}

static double spectrum_error(const struct spectrum *spectrum, size_t i)
{
    return DBL_EPSILON / MAX(spectrum->inverse_condition[i], DBL_MIN);
}

static bool spectrum_confuses(const struct spectrum *spectrum, size_t i, size_t j)
{
    double error = MIN(spectrum_error(spectrum, i), spectrum_error(spectrum, j));
    double distance = cabs(spectrum_value(spectrum, i) - spectrum_value(spectrum, j));
    return distance <= 100 * (double)spectrum->size * error;
}

// Rounding scatters a defective eigenvalue of multiplicity k on a circle of radius about
// epsilon^(1/k), but leaves the mean in place, and the squares about the mean still cancel.
static struct eigenvalue spectrum_gather(const struct spectrum *spectrum, size_t i)
{
    double complex sum = 0, squares = 0;
    double count = 0;
    for (size_t j = 0; j < spectrum->size; j++) {
        if (spectrum_confuses(spectrum, i, j)) {
            double complex value = spectrum_value(spectrum, j);
            sum += value;
            squares += value * value;
            count++;
        }
    }
    if (count > 1 && cabs(squares - sum * sum / count) < 1e-13 * count)
        return (struct eigenvalue){.modulus = cabs(sum / count), .error = DBL_EPSILON};
    return (struct eigenvalue){.modulus = cabs(spectrum_value(spectrum, i)),
                               .error = spectrum_error(spectrum, i)};
}

static struct eigenvalue spectrum_largest(const struct spectrum *spectrum, double *direction)
{
    size_t size = spectrum->size, best = 0;
    struct eigenvalue largest = {.modulus = -1};
    for (size_t i = 0; i < size; i++) {
        struct eigenvalue value = spectrum_gather(spectrum, i);
        if (spectrum->imaginary[i] >= 0 && value.modulus > largest.modulus) {
            largest = value;
            best = i;
        }
    }
    const double *vector = spectrum->vectors + best * size; // then its imaginary part, if any
    largest.tail =
        hypot(vector[size - 1], spectrum->imaginary[best] > 0 ? vector[2 * size - 1] : 0);
    largest.condition = spectrum_error(spectrum, best) / DBL_EPSILON;
    if (direction)
        memcpy(direction, vector, size * sizeof *direction);
    return largest;
}

struct eigenvalue eigen_largest(double *columns, size_t size, double *direction)
{
    double *memory = mem_new(size * (2 * size + 5), sizeof *memory), norm;
    struct spectrum spectrum = {size, memory, memory + size, memory + 2 * size, memory + 3 * size};
    double *left = spectrum.vectors + size * size, *unused = left + size * size;
    lapack_int n = (lapack_int)size, low, high;
    bool failed = LAPACKE_dgeevx(LAPACK_COL_MAJOR, 'N', 'V', 'V', 'E', n, columns, n, spectrum.real,
                                 spectrum.imaginary, left, n, spectrum.vectors, n, &low, &high,
                                 unused, &norm, spectrum.inverse_condition, unused + size);
    struct eigenvalue largest = spectrum_largest(&spectrum, direction);
    if (failed)
        largest.error = INFINITY;
    free(memory);
    return largest;
}
