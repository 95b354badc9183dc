#include "daemon/engine/hmm_codec.h"
#include "daemon/engine/ops/reading.h"
#include "daemon/engine/transfer.h"

enum { WORK_PER_NUMBER = 32, BYTES_PER_NUMBER = 32 };

struct listing {
    struct named_hmm hmm;
    bool known_only;
    double work;
};

static void end_listing(struct task *task)
{
    named_hmm_free(&((struct listing *)task->job)->hmm);
}

static void pack_hmm(struct task *task)
{
    const struct listing *job = task->job;
    hmm_pack(&job->hmm, job->known_only, REPLY(task, "hmm"));
}

static void copy_hmm(struct task *task)
{
    struct listing *job = task->job;
    struct hidden *hidden = task->model->hidden;
    job->hmm = hidden_copy(hidden);
    job->known_only = hidden->kind->open_alphabet;
    pack_uint(REPLY(task, "epoch"), hidden_epoch(hidden));
}

static enum task_state list(struct task *task)
{
    task->detached = true;
    return task_compute(task, ((struct listing *)task->job)->work, pack_hmm, transfer_large_reply);
}

enum task_state op_parameters(struct task *task)
{
    struct hidden *hidden = task->model->hidden;
    struct listing *job = task_job(task, sizeof *job, end_listing);
    if (!hidden_check_learned(hidden, &task->status))
        return TASK_DONE;
    size_t states = hidden_state_count(hidden), symbols = vocab_count(hidden_symbols(hidden));
    size_t numbers = states * (states + symbols + 2 * (size_t)model_format(task->model).width);
    if (!task_reserve_scratch(task, numbers * BYTES_PER_NUMBER))
        return TASK_DONE;
    job->work = (double)numbers * WORK_PER_NUMBER;
    return task_run_exclusively(task, job->work, copy_hmm, list);
}
