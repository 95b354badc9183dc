// What a learner is made of.
#pragma once

#include "daemon/math/hmm/learner.h"
#include "daemon/math/hmm/learner/alphabet.h"
#include "daemon/math/hmm/learner/selection.h"

// Worked out when asked for, and no part of what is learned.
struct answer {
    struct hmm *chain;
    struct estimate estimate;
    double *scales;
    double novelty;
    struct hmm_table *table; // NULL until asked for
};

struct learner {
    uint32_t states;
    bool has_end;
    uint64_t evidence; // symbols handed over
    uint64_t backlog;  // symbols that tracks still hold
    double credit;     // symbols of the history that are due to be replayed
    struct alphabet alphabet;
    struct emitter emitter;
    struct history history;
    struct selection selection;
    struct answer *answer; // NULL after a change
};

static inline struct pace learner_pace(const struct learner *learner)
{
    const struct candidate *leader = learner->selection.leader;
    return (struct pace){learner->states, learner->alphabet.known,     learner->evidence,
                         leader->age,     sums_stay(&leader->lasting), &learner->emitter};
}

// To be called at every change.
void learner_drop_answer(struct learner *learner);
