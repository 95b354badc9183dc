// The leading candidate, and the trials in which one rival after another tries to replace it.
#pragma once

#include "hmm/learner/candidate.h"
#include "rng.h"

struct search {
    struct candidate *leader;
    struct candidate *rival; // NULL between trials
    struct rng rng;
    uint64_t clock;    // symbols studied since the trial, or the rest, began
    uint64_t failures; // trials in a row that the leader has won
    uint64_t judged;   // symbols on which the two were compared
    double lead;       // the rival's, in nats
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
