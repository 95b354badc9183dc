// One HMM that learns by stepwise EM (Liang and Klein, 2009), at two paces. Its recent sums drive
// the E-step, and forget fast so that it converges fast. Its lasting sums average the same
// findings over a memory that grows with age: they give the answer, and remember rare symbols.
#pragma once

#include "hmm/learner/estimate.h"

struct candidate {
    struct sums recent, lasting;
    uint64_t age; // symbols studied since its states were last upset
};

// What the pace of learning depends on.
struct setting {
    uint32_t states, symbols;
    uint64_t evidence;
    bool has_end;
};

// Working memory for one setting's `states` and `has_end`. It holds nothing between batches.
struct desk;

struct desk *desk_new(struct setting setting);
void desk_free(struct desk *desk);

struct candidate *candidate_new(uint32_t states);
struct candidate *candidate_copy(const struct candidate *candidate);
void candidate_free(struct candidate *candidate);

// How many symbols the recent sums remember, once they are past their first steps.
double setting_recent_memory(struct setting setting);

// Learns a batch, and returns the log probability that the E-step gave it.
double candidate_study(struct candidate *candidate, const struct batch *batch,
                       struct setting setting, struct desk *desk);
// The log probability that the answer gives a batch.
double candidate_judge(const struct candidate *candidate, const struct batch *batch,
                       struct setting setting, struct desk *desk);
struct estimate candidate_answer(const struct candidate *candidate, struct setting setting);

size_t candidate_bytes(const struct candidate *candidate);
void candidate_save(const struct candidate *candidate, struct writer *writer);
struct candidate *candidate_load(struct reader *reader, uint32_t states, uint32_t symbol_limit);
