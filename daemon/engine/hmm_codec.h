// An HMM in the form in which clients write one.
#pragma once

#include "common/base/choices.h"
#include "daemon/model/hmm/named.h"
#include "proto/codec/pack.h"

// How far a client's distribution may be from summing to 1: enough for single precision.
#define SUM_TOLERANCE 1e-6

// The family whose parameters it has; NULL if it has none of numbers, or is NULL.
const struct family *hmm_family(const msgpack_object *map);
// Checks the `hmm` of a request, and writes it as `named_hmm_save` does.
bool hmm_parse(const msgpack_object *map, enum tokens kind, struct writer *writer,
               struct status *status);
// The reverse. With `known_only`, symbols that no state emits are left out, and the mass of
// unknown symbols is shared among the rest.
void hmm_pack(const struct named_hmm *hmm, bool known_only, struct packer *packer);
