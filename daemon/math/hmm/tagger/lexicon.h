// The emissions of a labelled HMM: counts of (word, state) pairs, and a model of unseen pairs.
#pragma once

#include "daemon/math/hmm/tagger/crosstab.h"

// Loaders refuse larger counts, which could overflow.
#define MAX_TOKENS ((uint64_t)1 << 53)

struct state_use {
    uint64_t tokens, types; // pairs counted, and distinct words among them
};

struct lexicon {
    bool smooth;
    struct crosstab words;
    struct crosstab clues; // goes by distinct pairs, since new words resemble rare ones
    ARRAY(struct state_use) states;
};

void lexicon_init(struct lexicon *lexicon, bool smooth, uint32_t states);
void lexicon_release(struct lexicon *lexicon);
void lexicon_add_state(struct lexicon *lexicon);
// A count of 0 adds nothing.
void lexicon_add(struct lexicon *lexicon, struct span word, uint32_t state, uint64_t count);
// Fills P(word | state), a double for each state. Over the known words it sums to at most 1.
void lexicon_emission(const struct lexicon *lexicon, struct span word, double *row);

size_t lexicon_bytes(const struct lexicon *lexicon);
void lexicon_save(const struct lexicon *lexicon, struct writer *writer);
// Adds what was saved to a lexicon that has its states.
void lexicon_load(struct lexicon *lexicon, struct reader *reader);
