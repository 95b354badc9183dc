// Random corpora for the tests of the counts, and checks that must hold of any counts.
#pragma once

#include "daemon/math/counts/estimator.h"

// Skewed, partly predictable symbols below `alphabet`, in sequences of about `mean_length`. The
// user frees them.
id_array corpus_random(struct rng *rng, uint32_t alphabet, size_t count, uint32_t mean_length);
// Each byte is a symbol, and '\n' an end. The user frees them.
id_array corpus_of_text(const char *text);
// Names for the symbols below `alphabet`, with many shared prefixes.
struct vocab *vocab_of_names(uint32_t alphabet);

struct counts *counts_of_corpus(unsigned order, id_array corpus);
// Of `id` after `context`, by the estimator's `score`.
double probability_of(const struct estimator *estimator, struct counts *counts,
                      struct context context, symbol_id id);
// The user frees them.
byte_array saved_bytes(const struct counts *counts);

// In contexts from `corpus` and in random ones, both estimators give distributions, `predict`
// agrees with `score`, and the counts survive saving and loading.
void assert_sound(struct counts *counts, id_array corpus, uint32_t alphabet);
// Both give each symbol of `corpus` the same probability, under both estimators.
void assert_same_scores(struct counts *a, struct counts *b, id_array corpus);
