// Sources with known HMMs, for the tests of the online learner.
#pragma once

#include "common/base/rng.h"
#include "daemon/math/hmm/learner.h"

struct source_shape {
    uint32_t states, symbols;
    double stay; // each state's own share of its moves; the rest go to two others
    double end;  // the mean probability of ending; 0 for one endless sequence
};

// Each state favours a few symbols.
struct hmm_table *source_new(struct source_shape shape, struct rng *rng);
// `count` entries, with SYMBOL_END after each sequence. The user frees them.
id_array source_draw(const struct hmm_table *source, size_t count, struct rng *rng);
// Teaches `count` new entries on one track, which it leaves open and throws away.
void source_teach(const struct hmm_table *source, struct learner *learner, size_t count,
                  struct rng *rng);
// Bits a symbol by which the learner trails the source on new data.
double source_gap(const struct hmm_table *source, struct learner *learner, struct rng *rng);

// P(next | context), where the context starts a sequence.
double learner_predicts(struct learner *learner, const symbol_id *context, size_t length,
                        symbol_id next);
// Every distribution in the table sums to 1.
void assert_table_proper(const struct hmm_table *table);
