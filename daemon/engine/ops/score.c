#include "daemon/engine/ops/reading.h"

struct score {
    struct reading input;
    const struct predictor *predictor;
    struct scoring scoring;
    double work;
    bool done;
};

static void end_score(struct task *task)
{
    struct score *job = task->job;
    scoring_free(&job->scoring);
    reading_free(&job->input);
}

static void score_step(struct task *task)
{
    struct score *job = task->job;
    job->done = job->predictor->score_step(job->predictor, &job->scoring, task->model);
    if (job->done)
        pack_real(REPLY(task, "log_prob"), job->scoring.log_prob);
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
    return reading_then(task, plan);
}
