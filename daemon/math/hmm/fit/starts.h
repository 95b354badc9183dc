// Starting points for a fit that was given none.
#pragma once

#include "daemon/math/hmm/fit/attempt.h"

enum { RANDOM_STARTS = 16 };

// The best of RANDOM_STARTS random starts and of `first`, which it takes, by successive halving.
// With several sequences it has an `end`, and otherwise none: one ending would only teach it that
// no other state can end.
struct attempt start_search(struct hmm_table *first, struct sequences sequences,
                            struct stopping stopping, uint64_t seed);
