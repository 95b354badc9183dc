// What `decode` and `expect` share: whole sequences, run through a model's HMM.
#pragma once

#include "daemon/engine/ops/reading.h"
#include "daemon/engine/state_codec.h"
#include "daemon/math/hmm/expectation.h"

struct inference_plan {
    void (*find)(struct task *task); // packs the reply, on any thread
    double passes;                   // as `hmm_input_cost` takes these two
    size_t cell_bytes;
    bool posterior; // the reply has one
};

struct inference_job {
    struct reading input; // the `ends` of its corpus are those of the request's sequences
    struct hmm_input hmm;
    struct inference_plan plan;
    double work;
};

// Reads the input, and goes on with `plan`, which is to call `inference_run`.
enum task_state inference_begin(struct task *task, task_step_fn *plan);
enum task_state inference_run(struct task *task, struct inference_plan plan);

// The evidence of one of the sequences.
struct evidence inference_sequence(const struct inference_job *job, size_t number);
// Sets the status for a sequence that has no path.
void inference_refuse(struct task *task, size_t number);
// Adds to `sums` over all the sequences, and returns their log probability; or refuses the request.
double inference_expect(struct task *task, struct expectation sums);
// A zeroed row for each symbol, as `hmm_rows_new` gives but in huge pages.
double *posterior_new(const struct inference_job *job);
// Adds `posterior` to the reply, from a row for each symbol.
void pack_posterior(struct task *task, const double *posterior);
