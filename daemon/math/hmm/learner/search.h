// The leading candidate, and the trials in which one rival after another tries to replace it.
#pragma once

#include "daemon/math/hmm/learner/proposal.h"

// A zeroed trial is the rest between two.
struct trial {
    struct candidate *rival;
    struct proposal proposal;
    bool built;      // the rival is whole, and studies
    double length;   // in symbols
    uint64_t clock;  // symbols studied so far
    uint64_t judged; // those on which the two were compared
    double lead;     // the rival's on those, in nats
};

struct search {
    struct candidate *leader;
    struct trial trial;
    struct rng rng;
    uint32_t turn;     // the state that was split last
    uint64_t failures; // trials in a row that the leader has won
    double staleness;  // evidence, in nats, that the leader's answer is out of date
    uint64_t epoch;
};

void search_init(struct search *search, uint32_t states, uint64_t seed);
void search_release(struct search *search);
// Learns a batch that is not empty.
void search_study(struct search *search, const struct batch *batch, struct setting setting,
                  struct desk *desk);
// Takes ownership of a new leader, and ends any trial.
void search_promote(struct search *search, struct candidate *leader);
void search_renumber(struct search *search, struct symbol_map map);

size_t search_bytes(const struct search *search);
void search_save(const struct search *search, struct writer *writer);
// Into a zeroed search.
void search_load(struct search *search, struct reader *reader, uint32_t states,
                 uint32_t symbol_limit);
