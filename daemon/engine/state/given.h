// An HMM with names for its states and symbols, and the form in which clients write one.
#pragma once

#include "common/base/choices.h"
#include "common/base/status.h"
#include "common/base/vocab.h"
#include "daemon/math/hmm/hmm.h"
#include "proto/codec/pack.h"

// How far a client's distribution may be from summing to 1: enough for single precision.
#define SUM_TOLERANCE 1e-6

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
// Checks the `hmm` of a request, and writes it as `named_hmm_save` does.
bool given_parse(const msgpack_object *map, enum tokens kind, struct writer *writer,
                 struct status *status);
// The reverse. With `known_only`, symbols that no state emits are left out, and the mass of
// unknown symbols is shared among the rest.
void given_pack(const struct named_hmm *hmm, bool known_only, struct packer *packer);
