#include "common/base/cancel.h"
#include "daemon/engine/ops/reading.h"

enum { SYMBOLS_PER_SLICE = 4096 };

struct score {
    struct reading input;
    const struct predictor *predictor;
    struct scoring scoring;
    double work;
    double_array log_probs; // of the sequences that are done
    bool done;
};

static void end_score(struct task *task)
{
    struct score *job = task->job;
    scoring_free(&job->scoring);
    ARRAY_FREE(job->log_probs);
    reading_free(&job->input);
}

// A predictor with a `score_cost` does all in one call, and any other a slice.
static void score_step(struct task *task)
{
    struct score *job = task->job;
    struct scoring *scoring = &job->scoring;
    const struct corpus *corpus = &job->input.corpus;
    size_t pause = job->predictor->score_cost ? SIZE_MAX : scoring->scored + SYMBOLS_PER_SLICE;
    while (job->log_probs.count < corpus->ends.count) {
        if (scoring->scored >= pause || cancel_requested())
            return;
        if (scoring->scored == scoring->stop)
            scoring_next(scoring, corpus->ends.items[job->log_probs.count]);
        if (job->predictor->score_step(job->predictor, scoring, task->model))
            ARRAY_PUSH(job->log_probs, scoring->log_prob);
    }
    pack_log_probs(task, job->log_probs);
    job->done = true;
}

static enum task_state score_slices(struct task *task)
{
    score_step(task);
    return ((struct score *)task->job)->done ? TASK_DONE : TASK_AGAIN;
}

static void begin_scoring(struct task *task)
{
    struct score *job = task->job;
    job->scoring = (struct scoring){&job->input.corpus, task->request.end,
                                    .skip_unknown = task_skips_unknown(task)};
    pack_uint(REPLY(task, "unknown"),
              scoring_begin(job->predictor, &job->scoring, task->model, job->work > SLICE_WORK));
}

static enum task_state score(struct task *task)
{
    double work = ((struct score *)task->job)->work;
    return work > SLICE_WORK ? task_compute(task, work, score_step, NULL)
                             : task_then(task, score_slices);
}

static enum task_state plan(struct task *task)
{
    struct score *job = task->job;
    const struct predictor *predictor = job->predictor;
    const struct corpus *corpus = &job->input.corpus;
    struct cost cost =
        predictor->score_cost ? predictor->score_cost(task->model, corpus) : (struct cost){0};
    job->work = cost.work;
    if (!task_check_work(task, cost.work) || !task_reserve_scratch(task, cost.bytes))
        return TASK_DONE;
    return task_run_exclusively(task, task_lookup_work(task, corpus), begin_scoring, score);
}

enum task_state op_score(struct task *task)
{
    struct score *job = task_job(task, sizeof *job, end_score);
    job->predictor = task_predictor(task);
    if (!check_input(task, true) || !check_predictor(task, job->predictor))
        return TASK_DONE;
    job->input = reading_of_input(task, job->predictor->hidden_states);
    return reading_sequences_then(task, plan);
}
