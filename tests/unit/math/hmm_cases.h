// Seeded HMMs and sequences for the tests of inference.
#pragma once

#include "common/base/rng.h"
#include "daemon/math/hmm/hmm.h"

enum hmm_kind {
    HMM_DENSE,
    HMM_SPARSE,     // half of all entries are 0
    HMM_TINY,       // entries range down to subnormal numbers
    HMM_LEFT_RIGHT, // a state stays or moves on, so the early ones underflow
    HMM_KINDS,
};

enum { CASE_SYMBOLS = 5 };

struct hmm_case {
    struct hmm_table *table;
    struct evidence evidence; // the table's rows, and symbols drawn without regard to it
};

// It runs on the kernel variant that is named, or on the default for NULL.
struct hmm_case hmm_case_new(const char *variant, enum hmm_kind kind, uint32_t states,
                             size_t length, uint64_t seed);
void hmm_case_free(struct hmm_case example);

// Two states that never change, and each prefer one of two symbols by 9 to 1.
struct hmm_table *two_coins_new(void);

// The joint log probability of a path and the evidence, by the definition.
double path_log_prob(const struct hmm *hmm, struct evidence evidence, const hmm_state *path,
                     bool ends);
// `hmm_expect` of one sequence, for a row of state probabilities at each position.
double hmm_posterior(const struct hmm *hmm, struct evidence evidence, bool ends, double *posterior);

#define assert_log_near(actual, expected)                                                          \
    assert_near(actual, expected, isfinite(expected) ? 1e-11 * (1 + fabs(expected)) : 0)
