// A model's HMM, whichever of the three kinds it is.
#pragma once

#include "daemon/engine/input.h"
#include "daemon/engine/state/given.h"
#include "daemon/engine/state/settings.h"
#include "daemon/math/hmm/learner.h"
#include "daemon/math/hmm/tagger.h"

// At most one of `learner`, `tagger` and `given.table` is set.
struct hidden {
    struct learner *learner;
    struct tagger *tagger;
    struct named_hmm given;
    struct vocab *numerals;    // the names of a learner's states
    const struct vocab *vocab; // the model's, which numbers a learner's symbols
    uint64_t replacements;     // what `hidden_epoch` adds to a learner's own count
};

// Fails if `settings->given` is damaged. `hidden_free` is due either way.
bool hidden_init(struct hidden *hidden, const struct settings *settings, const struct vocab *vocab);
void hidden_free(struct hidden *hidden);

// "learned", "labelled", "given" or "none".
const char *hidden_kind(const struct hidden *hidden);
// 0 if there is no HMM, or no label was seen yet.
uint32_t hidden_state_count(const struct hidden *hidden);
// Whether it has states, which the functions down to `hidden_evidence` need.
bool hidden_check(const struct hidden *hidden, struct status *status);

// What these return is valid until the next change.
const struct vocab *hidden_states(const struct hidden *hidden);
const struct vocab *hidden_symbols(const struct hidden *hidden);
const struct hmm *hidden_chain(struct hidden *hidden);
const struct hmm_table *hidden_table(struct hidden *hidden);
struct named_hmm hidden_copy(struct hidden *hidden);
bool hidden_knows(const struct hidden *hidden, struct span symbol);
// The evidence of a corpus. It borrows the corpus's numbers; `evidence_free` frees the rest.
struct evidence hidden_evidence(struct hidden *hidden, const struct corpus *corpus,
                                bool skip_unknown);
void evidence_free(struct evidence *evidence);

// Rises whenever the states may have changed their meaning.
uint64_t hidden_epoch(const struct hidden *hidden);
// Whether `hidden_merge` can add the other.
bool hidden_check_merge(const struct hidden *into, const struct hidden *from,
                        struct status *status);
// Returns "added", "kept" or "replaced". `map` leads from the other model's numbers to this one's.
// It may take the other's parts.
const char *hidden_merge(struct hidden *into, struct hidden *from, struct symbol_map map);

size_t hidden_bytes(const struct hidden *hidden);
void hidden_save(const struct hidden *hidden, struct writer *writer);
// Into one that is fresh from `hidden_init`.
void hidden_load(struct hidden *hidden, struct reader *reader);
