// An HMM learned online, without labels or tuning. It depends on the seed and on the order in
// which tracks get their symbols, but not on how calls cut them or on what was asked in between.
#pragma once

#include "daemon/math/hmm/fit.h"

struct learner;
// What the learner holds of one sequence in progress.
struct track;

struct learner *learner_new(uint32_t states, uint64_t seed);
// Makes a new learner one of numbers. Their width is that of the first that it gets.
void learner_use_numbers(struct learner *learner, const struct family *family);
void learner_free(struct learner *learner);
struct track *track_new(void);
void track_free(struct track *track);

// `ids` are numbers from a vocabulary, or SYMBOL_END, which never ends an empty sequence.
void learner_observe(struct learner *learner, struct track *track, const symbol_id *ids,
                     size_t count);
// The same for numbers: `width` of them for each of `ids`, of which only the ends are read.
void learner_observe_numbers(struct learner *learner, struct track *track, const symbol_id *ids,
                             size_t count, const double *numbers, uint32_t width);
// Learns what the track holds as a sequence cut off, with no ending, and empties the track.
void learner_cut(struct learner *learner, struct track *track);
// About the most multiplications that it would spend on old symbols, if so many new ones came.
double learner_replay_work(const struct learner *learner, size_t symbols);

// The current answer: proper from before the first symbol, and valid until the next change.
// The chain has `end` once a sequence has ended.
const struct hmm *learner_chain(struct learner *learner);
// Fills P(symbol | state), a double for each state. A symbol is known as soon as any track has had
// it; any other number gets the row of an unknown symbol.
void learner_emission(struct learner *learner, symbol_id id, double *row);
// The same as one table, with zeros for numbers not learned. Kept until the next change.
const struct hmm_table *learner_table(struct learner *learner);
bool learner_has_table(const struct learner *learner);
bool learner_knows(const struct learner *learner, symbol_id id);
// Rises whenever the states may have changed their meaning.
uint64_t learner_epoch(const struct learner *learner);
// How many symbols stand behind the answer.
uint64_t learner_evidence(const struct learner *learner);

// Goes on from a table fitted to `evidence` symbols, whose row k is symbol `map.to[k]`. Unless
// `shares` is NULL, it has each state's share of those symbols.
void learner_adopt(struct learner *learner, const struct hmm_table *table, struct symbol_map map,
                   uint64_t evidence, const double *shares);
// Renumbers the symbols. Those dropped leave no trace, so their numbers may be used again.
void learner_renumber(struct learner *learner, struct symbol_map map);
void track_renumber(struct track *track, struct symbol_map map);
// Wipes the symbols that it holds in their order, and keeps the statistics. Cut the tracks first.
void learner_purge(struct learner *learner);

// These take constant time.
size_t learner_bytes(const struct learner *learner);
size_t track_bytes(const struct track *track);
// The most by which this many new symbols can raise `learner_bytes`.
size_t learner_growth(const struct learner *learner, size_t new_symbols);
// And by which this many numbers can, beside that.
size_t learner_numbers_growth(const struct learner *learner, size_t numbers);

// What is loaded goes on exactly as what was saved would have.
void learner_save(const struct learner *learner, struct writer *writer);
struct learner *learner_load(struct reader *reader, uint32_t states, uint32_t symbol_limit);
// Follows that for a learner of numbers, whose `symbol_limit` is 1.
void learner_load_numbers(struct learner *learner, const struct family *family,
                          struct reader *reader);
void track_save(const struct track *track, struct writer *writer);
struct track *track_load(struct reader *reader, uint32_t symbol_limit);
// What a track holds of numbers, which follows the above. `width` is the learner's.
void track_save_numbers(const struct track *track, struct writer *writer);
void track_load_numbers(struct track *track, struct reader *reader, uint32_t width);
