// Stationary distributions.
#pragma once

#include "daemon/math/chain/classes.h"
#include "daemon/math/chain/effort.h"

// The share of time spent in each state in the long run, starting from the back-off distribution.
// Fills the zeroed `stationary`, and returns false if it is only an estimate.
bool stationary_find(const struct matrix *matrix, const struct classes *classes,
                     struct effort effort, double *stationary);
// Solves a single class directly. What its rows lack of 1 counts as staying put.
void stationary_solve(const struct matrix *block, double *stationary);
