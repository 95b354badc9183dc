// The second-largest modulus of an eigenvalue, which is the rate at which a chain forgets.
#pragma once

#include "daemon/math/chain/classes.h"
#include "daemon/math/chain/effort.h"

// For a chain with one closed class, which is aperiodic. Returns false if it is only an estimate.
bool lambda2_find(const struct matrix *matrix, const struct classes *classes, struct effort effort,
                  double *lambda2);
