// What a task must be granted before it does its work.
#include "daemon/engine/core.h"
#include "daemon/engine/state/producer.h"

enum { FREE_LOAN_BYTES = 4 << 20 };

bool task_own(struct task *task)
{
    if (!task->owned) {
        if (task->engine->held)
            return false;
        task->owned = task->model;
        task->model->owner = task;
        task->engine->unrest++;
    }
    return task->model->feeders == 0;
}

void task_disown(struct task *task)
{
    if (!task->owned)
        return;
    engine_account(task->engine, task->owned);
    task->owned->owner = NULL;
    task->owned = NULL;
    task->engine->unrest--;
}

bool task_reserve(struct task *task, size_t bytes)
{
    struct counters *counters = &task->engine->counters;
    if (bytes > engine_room(task->engine) && !task->replayed)
        return FAIL(&task->status, NO_MEMORY,
                    "this may need %.2f MiB, and %.1f of the %.1f MiB allowed are in use: send "
                    "less at a time, drop a model or raise --max-memory",
                    (double)bytes / 0x1p20, (double)counters->memory_bytes / 0x1p20,
                    (double)counters->max_memory_bytes / 0x1p20);
    counters->memory_bytes += bytes;
    task->reserved += bytes;
    return true;
}

bool task_borrow(struct task *task, size_t bytes)
{
    return bytes <= FREE_LOAN_BYTES || task_reserve(task, bytes);
}

bool task_check_work(struct task *task, double cost)
{
    return cost <= MAX_WORK ||
           FAIL(&task->status, TOO_LARGE,
                "this takes about %.2g multiplications and the limit is %.2g: ask for less", cost,
                MAX_WORK);
}

bool task_using(struct task *task, enum using *using)
{
    const struct hidden *hidden = &task->model->hidden;
    if (GIVEN(&task->request, using))
        *using = (enum using)task->request.using;
    else
        *using = hidden->tagger || hidden->given.table ? USING_HMM : USING_NGRAM;
    return *using != USING_HMM || hidden_check(hidden, &task->status);
}

static bool check_numbering(const struct request *request, struct status *status)
{
    if (GIVEN(request, producer) != GIVEN(request, seq))
        return FAIL(status, BAD_REQUEST, "`producer` and `seq` go together");
    return !GIVEN(request, checkpoint) || GIVEN(request, producer) ||
           FAIL(status, BAD_REQUEST, "a `checkpoint` needs `producer` and `seq`");
}

static bool check_newcomer(struct task *task)
{
    if (task->request.seq > 1)
        return FAIL(&task->status, UNKNOWN_PRODUCER,
                    "the producer %s is not known, so its `seq` starts at 1",
                    quote(task->request.producer).text);
    return registry_count(&task->model->producers) < MAX_STREAMS ||
           FAIL(&task->status, TOO_LARGE, "a model has at most %d producers: release some",
                MAX_STREAMS);
}

// The original may still be on its way to the disk.
static void answer_repeat(struct task *task)
{
    if (task->model->settings.persist)
        journal_await(task);
    pack_bool(REPLY(task, "duplicate"), true);
    pack_uint(REPLY(task, "accepted"), 0);
}

bool task_admit(struct task *task, enum task_state *verdict)
{
    const struct request *request = &task->request;
    *verdict = TASK_DONE;
    if (!check_numbering(request, &task->status))
        return false;
    if (!GIVEN(request, producer) || task->replayed)
        return true;
    const struct producer *producer = registry_find(&task->model->producers, request->producer);
    if (!producer)
        return check_newcomer(task);
    task->expected = producer->seq + 1;
    if (producer->busy)
        *verdict = TASK_BLOCKED;
    else if (request->seq < task->expected)
        answer_repeat(task);
    else if (request->seq > task->expected)
        status_set(&task->status, STATUS_OUT_OF_ORDER, "`seq` is %lld, but %lld is due",
                   (long long)request->seq, (long long)task->expected);
    return !producer->busy && request->seq == task->expected;
}

bool task_admit_model(struct task *task, const struct model *model)
{
    if (registry_count(&task->engine->models) >= MAX_MODELS)
        return FAIL(&task->status, TOO_LARGE, "there are %d models, which is the limit: drop some",
                    MAX_MODELS);
    return task_reserve(task, model_measure(model).memory_bytes) && journal_ready(task);
}
