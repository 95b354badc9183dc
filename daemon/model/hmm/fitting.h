// A batch fit of a model's HMM. It works on a copy, so the model goes on meanwhile.
#pragma once

#include "daemon/math/hmm/fit/attempt.h"
#include "daemon/model/hmm/hidden.h"

struct fit_options {
    struct stopping stopping; // a tolerance of -INFINITY takes just so many steps, from one start
    uint64_t seed;
    bool skip_unknown;
};

struct fitting {
    struct corpus *corpus; // whose last sequence is ended
    struct fit_options options;
    const struct family *family;
    struct named_hmm hmm; // without a table if the model has none that suits the corpus
    bool searches;        // it is to try several starts
    double least_variances[MAX_WIDTH];

    // The outcome.
    struct attempt attempt;
    size_t starts, outliers;
};

// The HMM must have states and `adopt`.
struct fitting fitting_new(struct hidden *hidden, struct corpus *corpus,
                           struct fit_options options);
void fitting_free(struct fitting *fitting);

// These three need no model. The first changes the corpus, and the others need it to have passed.
bool fitting_run(struct fitting *fitting, struct status *status);
// The Bayesian information criterion: of two fits of one input, the one with less is better.
double fitting_bic(const struct fitting *fitting);
void fitting_save(const struct fitting *fitting, struct writer *writer);

// Whether the HMM can still take the outcome.
bool fitting_suits(const struct hmm_table *fitted, const struct hidden *hidden,
                   struct status *status);
// Gives the HMM what `fitting_save` wrote.
bool fitting_adopt(struct hidden *hidden, struct reader *reader, struct status *status);
