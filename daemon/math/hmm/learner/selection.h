// The leading candidate, and the trials in which one rival after another tries to replace it.
#pragma once

#include "daemon/math/hmm/learner/proposal.h"

// Zeroed while no trial runs.
struct trial {
    struct candidate *rival;
    struct proposal proposal;
    bool built;      // the rival is whole, and learns
    double length;   // in symbols
    uint64_t clock;  // symbols learned so far
    uint64_t judged; // those on which the two were compared
    double lead;     // the rival's on those, in nats
};

struct selection {
    struct candidate *leader;
    struct trial trial;
    struct rng rng;
    uint32_t turn;     // the state that was split last
    uint64_t failures; // trials in a row that the leader has won
    double staleness;  // evidence, in nats, that the leader's answer is out of date
    uint64_t epoch;
};

void selection_init(struct selection *selection, uint32_t states, uint64_t seed);
void selection_release(struct selection *selection);
// Learns a batch that is not empty.
void selection_learn(struct selection *selection, const struct minibatch *batch, struct pace pace,
                     struct workspace *workspace);
// Takes ownership of a new leader, and ends any trial.
void selection_promote(struct selection *selection, struct candidate *leader);
void selection_renumber(struct selection *selection, struct symbol_map map);

size_t selection_bytes(const struct selection *selection);
void selection_save(const struct selection *selection, struct writer *writer);
// Into a zeroed selection.
void selection_load(struct selection *selection, struct reader *reader, uint32_t states,
                    uint32_t symbol_limit);
