// A whole HMM with names for its states and symbols.
#pragma once

#include "common/base/status.h"
#include "common/base/vocab.h"
#include "daemon/math/hmm/hmm.h"

// It owns its parts. Zeroed, it is empty.
struct named_hmm {
    struct hmm_table *table;
    struct vocab *states, *symbols;
};

void named_hmm_free(struct named_hmm *hmm);
size_t named_hmm_bytes(const struct named_hmm *hmm);
void named_hmm_save(const struct named_hmm *hmm, struct writer *writer);
struct named_hmm named_hmm_load(struct reader *reader);

// Whether an HMM may have states of these `names`, beside those that it has, which may overlap.
bool states_check(const struct vocab *known, const struct vocab *names, struct status *status);
