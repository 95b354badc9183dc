#include <math.h>

#include "daemon/engine/ops/reading.h"
#include "daemon/model/erasure.h"

struct forgetting {
    struct reading input;
    struct erasure erasure;
};

static void end_forgetting(struct task *task)
{
    struct forgetting *job = task->job;
    reading_free(&job->input);
    erasure_free(&job->erasure);
}

static void apply(struct task *task)
{
    erasure_apply(&((struct forgetting *)task->job)->erasure, task->model);
}

static enum task_state forget(struct task *task)
{
    struct forgetting *job = task->job;
    if (!task_lock(task))
        return TASK_BLOCKED;
    if (!journal_commit(task, (struct change){.op = OP_forget}))
        return TASK_DONE;
    task->entry->forgets++;
    pack_bool(REPLY(task, "found"), erasure_clear_streams(&job->erasure, task->model, task->now));
    return task_compute(task, INFINITY, apply, NULL);
}

static enum task_state plan(struct task *task)
{
    struct forgetting *job = task->job;
    if (!job->input.corpus.ids.count)
        return REFUSE(task, BAD_REQUEST, "there is nothing to forget: the input has no symbols");
    corpus_end(&job->input.corpus);
    job->erasure = (struct erasure){.secret = &job->input.corpus, .text = task->request.text};
    erasure_plan(&job->erasure, task->model, &task->status);
    return task_then(task, forget);
}

enum task_state op_forget(struct task *task)
{
    struct forgetting *job = task_job(task, sizeof *job, end_forgetting);
    if (!check_input(task, true))
        return TASK_DONE;
    job->input = reading_of_input(task, false);
    return reading_then(task, plan);
}
