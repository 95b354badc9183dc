// Input that a request brings to be looked at as a whole, and not learned.
#pragma once

#include "daemon/engine/core.h"
#include "daemon/math/hmm/filter.h"

// Its corpus starts zeroed.
struct reading {
    const msgpack_object *array; // of symbols; or NULL, for `text`
    struct span text;
    struct input_rules rules;
    byte_array *prefix; // as `corpus_add_text` takes it
    struct corpus corpus;
};

// Whether the request has at most one of `symbols` and `text`, or with `required` exactly one.
bool check_input(struct task *task, bool required);
// From the request's `symbols` or `text`.
struct reading reading_of_input(const struct task *task, bool missing);
// From its `context`, which may be absent.
struct reading reading_of_context(const struct task *task, bool missing);
// Fills the corpus, and goes on with `next`. The reading must be the first member of the job.
enum task_state reading_then(struct task *task, task_step_fn *next);

// The context at the end of a corpus, in the model's numbers.
struct context corpus_context(const struct corpus *corpus, const struct model *model);
// The evidence of a corpus, under the request's and the model's `skip_unknown`.
struct evidence task_evidence(struct task *task, const struct corpus *corpus);
// Says where the evidence becomes impossible. Safe on any thread.
void refuse_impossible(struct task *task, const struct hmm *chain, struct evidence evidence,
                       const struct corpus *corpus);
// The HMM's belief after a corpus, for free(); NULL if that is empty, or the task has failed.
double *task_belief(struct task *task, const struct corpus *corpus);
// The same after what a filter has seen.
double *belief_new(const struct filter *filter, uint32_t states);
