// A batch fit of a model's HMM. It works on a copy, so the model goes on meanwhile.
#pragma once

#include "daemon/model/hmm/hidden.h"

struct fitting {
    struct corpus *corpus; // whose last sequence is ended
    struct named_hmm hmm;  // without a table until a start is found
    uint64_t seed;
    bool skip_unknown;
};

// The HMM must have states and `adopt`.
struct fitting fitting_new(struct hidden *hidden, struct corpus *corpus, uint64_t seed,
                           bool skip_unknown);
void fitting_free(struct fitting *fitting);

// These three need no model. The first finds a start, and renumbers the corpus.
bool fitting_prepare(struct fitting *fitting, struct status *status);
// One step of Baum-Welch, with the log likelihood before it.
bool fitting_step(struct fitting *fitting, double *log_prob, struct status *status);
void fitting_save(const struct fitting *fitting, struct writer *writer);

// Gives the HMM what `fitting_save` wrote.
bool fitting_adopt(struct hidden *hidden, struct reader *reader, struct status *status);
