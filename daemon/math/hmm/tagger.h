// An HMM counted from (symbol, state) pairs, with start and end states and a model of unknown
// words. It numbers its own symbols and states.
#pragma once

#include "common/base/rng.h"
#include "common/base/secret.h"
#include "common/base/vocab.h"
#include "daemon/math/hmm/hmm.h"

struct tagger;

// The state before the first of a sequence.
#define TAGGER_START UINT32_MAX

// Without `smooth` its probabilities are plain ratios of counts.
struct tagger *tagger_new(bool smooth);
// Makes a new or loaded tagger one of numbers.
void tagger_use_numbers(struct tagger *tagger, const struct family *family);
void tagger_free(struct tagger *tagger);

// Counts a pair that follows the state `previous`, and returns the number of its own state. The
// caller keeps the states within MAX_STATES.
uint32_t tagger_learn(struct tagger *tagger, uint32_t previous, struct span symbol,
                      struct span state);
// The same for a vector of numbers, in which NaN is missing. All have one width.
uint32_t tagger_learn_numbers(struct tagger *tagger, uint32_t previous, const double *numbers,
                              uint32_t width, struct span state);
// Counts an ending after `previous`, unless that is TAGGER_START.
void tagger_end(struct tagger *tagger, uint32_t previous);

// States are never removed or renumbered.
const struct vocab *tagger_states(const struct tagger *tagger);
const struct vocab *tagger_symbols(const struct tagger *tagger);

// These three need a state, and what they return is valid until the next change.
const struct hmm *tagger_chain(struct tagger *tagger);
// Fills a row with P(symbol | state), for any symbol.
void tagger_emission(struct tagger *tagger, struct span symbol, double *row);
const struct hmm_table *tagger_table(struct tagger *tagger);
// Whether that is made already.
bool tagger_has_table(const struct tagger *tagger);

void tagger_forget(struct tagger *tagger, struct span symbol);
// Drops the symbols that hold the secret. A state whose name does is renamed `?` and a number.
void tagger_forget_text(struct tagger *tagger, const struct secret *secret);
// Halves every count, rounding at random, and drops the symbols left without one.
void tagger_fade(struct tagger *tagger, struct rng *rng);
// As if `into` had seen the other's pairs too.
void tagger_merge(struct tagger *into, const struct tagger *from);

// Takes constant time.
size_t tagger_bytes(const struct tagger *tagger);
// The most by which this many pairs, with this much text, can raise `tagger_bytes`.
size_t tagger_growth(const struct tagger *tagger, size_t pairs, size_t text_bytes);
void tagger_save(const struct tagger *tagger, struct writer *writer);
struct tagger *tagger_load(struct reader *reader);
// Follows that for a tagger of numbers.
void tagger_load_numbers(struct tagger *tagger, struct reader *reader);
