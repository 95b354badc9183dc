// The eigenvalue of largest modulus of a sparse matrix, by Arnoldi's iteration. ARPACK does this
// too, but keeps its state in static variables, and chains are analysed on several threads.
#pragma once

#include "daemon/math/chain/eigen.h"
#include "daemon/math/chain/matrix.h"

// Stops when the error is within `tolerance`, or after about `steps` products with the block.
// If the block is `closed`, its eigenvalue 1 is left out.
struct eigenvalue arnoldi_largest(const struct matrix *block, bool closed, uint64_t steps,
                                  double tolerance);
