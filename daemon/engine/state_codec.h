// Hidden states in replies. Safe on any thread.
#pragma once

#include "common/base/vocab.h"
#include "daemon/math/hmm/hmm.h"
#include "proto/codec/pack.h"

// An array of all the names, in order. NULL has none.
void pack_names(struct packer *packer, const struct vocab *names);
// An array of each state's name.
void pack_states(struct packer *packer, const struct vocab *names, const hmm_state *states,
                 size_t count);
// That, or a packed array of their numbers.
void pack_path(struct packer *packer, bool packed, const struct vocab *names,
               const hmm_state *states, size_t count);
