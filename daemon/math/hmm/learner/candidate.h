// One HMM that learns by stepwise EM (Liang and Klein, 2009), at two paces. Its recent sums drive
// the E-step, and forget fast so that it converges fast. Its lasting sums average the same
// counts over a memory that grows with age: they give the answer, and remember rare symbols.
#pragma once

#include "daemon/math/hmm/learner/workspace.h"

struct candidate {
    struct sums recent, lasting;
    uint64_t age; // symbols learned since its states were last split, merged or restarted
};

// What the pace of learning depends on. A leader and its rival share it, so that they compare
// fairly.
struct pace {
    uint32_t states, symbols;
    uint64_t evidence;
    uint64_t leader_age;
    double stay; // the leader's `sums_stay`
    const struct emitter *emitter;
};

struct candidate *candidate_new(uint32_t states);
void candidate_free(struct candidate *candidate);

// The most symbols that the recent sums remember.
double pace_full_memory(struct pace pace);

// Learns a batch, and returns the log probability that the E-step gave it.
double candidate_learn(struct candidate *candidate, const struct minibatch *batch, struct pace pace,
                       struct workspace *workspace);
struct estimate candidate_answer(const struct candidate *candidate, struct pace pace);

void candidate_renumber(struct candidate *candidate, struct symbol_map map);
size_t candidate_bytes(const struct candidate *candidate);
void candidate_save(const struct candidate *candidate, struct writer *writer);
struct candidate *candidate_load(struct reader *reader, uint32_t states, uint32_t symbol_limit);
