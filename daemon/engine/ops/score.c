#include "daemon/engine/ops/reading.h"

struct score {
    struct reading input;
    const struct predictor *predictor;
    struct scoring scoring;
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

static enum task_state score(struct task *task)
{
    struct score *job = task->job;
    const struct predictor *predictor = job->predictor;
    const struct corpus *corpus = &job->input.corpus;
    struct cost cost =
        predictor->score_cost ? predictor->score_cost(task->model, corpus) : (struct cost){0};
    if (!task_check_work(task, cost.work) || !task_reserve_scratch(task, cost.bytes))
        return TASK_DONE;
    bool leaves_loop = cost.work > SLICE_WORK;
    job->scoring =
        (struct scoring){corpus, task->request.end, .skip_unknown = task_skips_unknown(task)};
    pack_uint(REPLY(task, "unknown"),
              scoring_begin(predictor, &job->scoring, task->model, leaves_loop));
    return leaves_loop ? task_compute(task, cost.work, score_step, NULL)
                       : task_then(task, score_slices);
}

enum task_state op_score(struct task *task)
{
    struct score *job = task_job(task, sizeof *job, end_score);
    job->predictor = task_predictor(task);
    if (!check_input(task, true) || !check_predictor(task, job->predictor))
        return TASK_DONE;
    job->input = reading_of_input(task, job->predictor->hidden_states);
    return reading_then(task, score);
}
