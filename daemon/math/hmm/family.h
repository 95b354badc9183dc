// The distributions by which a state may emit numbers. Each is set by its mean and its variance, so
// that all other code is the same for every family.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/base/choices.h"
#include "common/base/rng.h"

struct distribution {
    double mean, variance;
};

struct family {
    enum emission emission;
    // What clients call the parameters. The second is NULL if the mean sets the variance.
    const char *means, *variances;
    const char *takes; // what a value must be, for messages
    double least_mean;

    // How many of the numbers, from the first on, are NaN or such a value.
    size_t (*accepts)(const double *numbers, size_t count);
    // The member of the family that is nearest to this mean and variance.
    struct distribution (*nearest)(struct distribution wanted);
    // Fills the DENSITY_TERMS of a `struct densities`.
    void (*terms)(struct distribution distribution, double *terms);
    double (*log_base)(double x); // may be NULL
    // The temperature scales the variance, and 0 gives the likeliest value.
    double (*draw)(struct distribution distribution, double temperature, struct rng *rng);
};

const struct family *family_for(enum emission emission);
