#include <math.h>

#include "daemon/engine/ops/reading.h"
#include "daemon/engine/producer.h"
#include "daemon/model/erasure.h"

enum { WORK_PER_BYTE = 16 };

struct forgetting {
    struct reading input;
    struct erasure erasure;
};

static struct erasure *erasure_of(const struct task *task)
{
    return &((struct forgetting *)task->job)->erasure;
}

static void end_forgetting(struct task *task)
{
    struct forgetting *job = task->job;
    reading_free(&job->input);
    erasure_free(&job->erasure);
}

static enum task_state finish(struct task *task)
{
    task->secret = erasure_of(task)->secret;
    erasure_of(task)->secret = NULL;
    journal_await_snapshot(task);
    return TASK_DONE;
}

static void apply(struct task *task)
{
    struct erasure *erasure = erasure_of(task);
    producers_forget(task->entry, erasure->secret);
    pack_bool(REPLY(task, "found"), erasure_clear_streams(erasure, task->model, task->now));
    erasure_apply(erasure, task->model);
}

static enum task_state forget(struct task *task)
{
    if (!journal_commit(task, (struct change){.op = OP_forget}))
        return TASK_DONE;
    task->entry->forgets++;
    return task_compute(task, INFINITY, apply, finish);
}

static void plan(struct task *task)
{
    erasure_plan(erasure_of(task), task->model, &task->status);
}

static enum task_state lock(struct task *task)
{
    if (!task_lock_drained(task, whole_model_work(task)))
        return TASK_BLOCKED;
    size_t bytes = vocab_bytes(task->model->vocab) + task->frame.size;
    return task_compute(task, (double)bytes * WORK_PER_BYTE, plan, forget);
}

static enum task_state begin(struct task *task)
{
    struct forgetting *job = task->job;
    const struct request *request = &task->request;
    if (!job->input.corpus.ids.count)
        return REFUSE(task, BAD_REQUEST, "there is nothing to forget: the input has no symbols");
    corpus_end(&job->input.corpus);
    job->erasure = (struct erasure){.input = &job->input.corpus,
                                    .text = request->text,
                                    .exact = request->exact || (request->symbols && !request->all),
                                    .all = request->all};
    return task_then(task, lock);
}

enum task_state op_forget(struct task *task)
{
    struct forgetting *job = task_job(task, sizeof *job, end_forgetting);
    if (!check_has_symbols(task) || !check_input(task, true))
        return TASK_DONE;
    if (task->request.all && task->request.exact)
        return REFUSE(task, BAD_REQUEST, "give `all` or `exact`, not both");
    job->input = reading_of_input(task, false);
    return reading_then(task, begin);
}
