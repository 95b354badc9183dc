// The counts of a model: symbol frequencies, raw bigrams, and the n-grams of Kneser-Ney.
// Any number may be passed as a symbol: one that was never learned is unknown.
#pragma once

#include "common/base/archive.h"
#include "common/base/rng.h"
#include "daemon/math/counts/context.h"

struct counts;
struct vocab;

// `order` is the Markov order, from 1 to MAX_ORDER.
struct counts *counts_new(unsigned order);
void counts_free(struct counts *counts);
// Names the vocabulary, which must outlive the counts' use and hold each symbol that is learned.
// Learning then keeps the index of prefixes up to date; otherwise the first query builds it.
void counts_spell(struct counts *counts, const struct vocab *vocab);

// Learns `ids` and moves the context on. They are numbers from a vocabulary, or SYMBOL_END, which
// never ends an empty sequence. Unless `probs` is NULL, it gets each one's `ngram` probability
// from just before it was learned.
void counts_learn(struct counts *counts, struct context *context, const symbol_id *ids,
                  size_t count, double *probs);

// A quick test that the `ngram` probability of `id` is at least `p`. False if that is not plain.
bool counts_surely_above(const struct counts *counts, const struct context *context, symbol_id id,
                         double p);

unsigned counts_order(const struct counts *counts);
// How often a symbol was learned.
uint64_t counts_of(const struct counts *counts, symbol_id id);
uint64_t counts_total(const struct counts *counts);
// Symbols with a count.
uint32_t counts_vocabulary(const struct counts *counts);
// Distinct n-grams of all orders.
uint64_t counts_ngrams(const struct counts *counts);
// Takes constant time. Queries may raise it too, by the indexes that they make.
size_t counts_bytes(const struct counts *counts);
// The most by which learning this many symbols can raise `counts_bytes`, if at most `new_symbols`
// distinct ones among them have no count yet.
size_t counts_growth(const struct counts *counts, size_t symbols, size_t new_symbols);

// Halves every count, rounding at random, and drops the zeros.
void counts_fade(struct counts *counts, struct rng *rng);
// Removes a symbol altogether, or the occurrences of a run of them, as far as it was learned. What
// is also known from elsewhere stays. Symbols that occurred only there are left without a count.
void counts_forget(struct counts *counts, const symbol_id *run, size_t length);
// Removes each of these symbols altogether, in the time that `counts_forget` takes for one.
void counts_forget_each(struct counts *counts, const symbol_id *ids, size_t count);
// Adds counts of the same order, as if `into` had seen their input too.
void counts_merge(struct counts *into, const struct counts *from, struct symbol_map map);

// What is loaded gives the same answers as what was saved, now and after the same further input.
void counts_save(const struct counts *counts, struct writer *writer);
// Every symbol must be below `symbol_limit`.
struct counts *counts_load(struct reader *reader, uint32_t symbol_limit);
