#include "daemon/engine/ops/inference_job.h"

#include <math.h>

static void end_job(struct task *task)
{
    struct inference_job *job = task->job;
    hmm_input_free(&job->hmm);
    reading_free(&job->input);
}

enum task_state inference_begin(struct task *task, task_step_fn *plan)
{
    struct inference_job *job = task_job(task, sizeof *job, end_job);
    if (!check_input(task, true) || !hidden_check(task->model->hidden, &task->status))
        return TASK_DONE;
    job->input = reading_of_input(task, true);
    return reading_sequences_then(task, plan);
}

static void gather_input(struct task *task)
{
    struct inference_job *job = task->job;
    struct hidden *hidden = task->model->hidden;
    pack_uint(REPLY(task, "epoch"), hidden_epoch(hidden));
    job->hmm =
        hmm_input_new(hidden, &job->input.corpus, task_skips_unknown(task), job->work > SLICE_WORK);
}

static enum task_state find(struct task *task)
{
    const struct inference_job *job = task->job;
    return task_compute(task, job->work, job->plan.find, NULL);
}

enum task_state inference_run(struct task *task, struct inference_plan plan)
{
    struct inference_job *job = task->job;
    const struct corpus *corpus = &job->input.corpus;
    const struct hidden *hidden = task->model->hidden;
    if (plan.posterior && corpus->ids.count * hidden_state_count(hidden) >
                              (task->request.packed ? MAX_PACKED_CELLS : MAX_CELLS))
        return REFUSE(task, TOO_LARGE,
                      "a `posterior` has at most %d values, or %d if it is `packed`: send less "
                      "input at once, or decode a long sequence in pieces",
                      MAX_CELLS, MAX_PACKED_CELLS);
    struct cost cost = hmm_input_cost(hidden, corpus, plan.passes, plan.cell_bytes);
    if (!task_check_work(task, cost.work) || !task_reserve_scratch(task, cost.bytes))
        return TASK_DONE;
    job->plan = plan;
    job->work = cost.work;
    return task_run_exclusively(task, task_lookup_work(task, corpus), gather_input, find);
}

struct evidence inference_sequence(const struct inference_job *job, size_t number)
{
    const size_t *ends = job->input.corpus.ends.items, from = number ? ends[number - 1] : 0;
    return evidence_slice(job->hmm.evidence, job->hmm.chain->stride, from, ends[number] - from);
}

void inference_refuse(struct task *task, size_t number)
{
    const struct inference_job *job = task->job;
    struct hmm_input one = job->hmm;
    struct status cause;
    one.evidence = inference_sequence(job, number);
    hmm_input_refuse(&one, &job->input.corpus, &cause);
    if (task->request.lengths)
        status_set(&task->status, cause.code, "sequence %zu: %s", number + 1, cause.message);
    else
        task->status = cause;
}

double inference_expect(struct task *task, struct expectation sums)
{
    const struct inference_job *job = task->job;
    const struct corpus *corpus = &job->input.corpus;
    struct sequences sequences = {.ends = corpus->ends.items, .count = corpus->ends.count};
    size_t failed = 0;
    double log_prob =
        hmm_expect(job->hmm.chain, job->hmm.evidence, sequences, task->request.end, sums, &failed);
    if (isinf(log_prob))
        inference_refuse(task, failed);
    return log_prob;
}

double *posterior_new(const struct inference_job *job)
{
    size_t size = job->hmm.evidence.length * job->hmm.chain->stride * sizeof(double);
    double *posterior = aligned_alloc(64, size / 64 * 64 + 64);
    if (!posterior)
        abort();
    mem_advise_huge(posterior, size);
    return memset(posterior, 0, size);
}

void pack_posterior(struct task *task, const double *posterior)
{
    const struct inference_job *job = task->job;
    pack_rows(REPLY(task, "posterior"), task->request.packed, posterior, job->hmm.evidence.length,
              job->hmm.chain->states, job->hmm.chain->stride);
}
