#include "daemon/engine/stepping.h"

#include "common/base/cancel.h"
#include "daemon/engine/budget.h"
#include "daemon/engine/catalog.h"
#include "daemon/engine/journal.h"
#include "daemon/engine/locks.h"

// Detached work past this is long: about a second.
#define LONG_WORK 4e9

enum { LARGE_JOB_BYTES = 16 << 20 };

void task_restart_reply(struct task *task)
{
    task->reply = task->reply_head;
    task->packer.buffer.size = task->reply_head_bytes;
    pack_bool(REPLY(task, "ok"), true);
}

static void pack_error(struct task *task)
{
    task->reply = task->reply_head;
    task->packer.buffer.size = task->reply_head_bytes;
    map_refusal(&task->reply, &task->status, task->expected);
    task->engine->counters.errors++;
}

enum task_state task_become(struct task *task, char *frame, size_t size)
{
    msgpack_zone_free(task->zone);
    task->zone = NULL;
    task->own_frame = frame;
    task->frame = (struct span){frame, size};
    return task_then(task, task->first_step);
}

static bool find_model(struct task *task)
{
    task->entry = catalog_find(task->engine, task->request.model, &task->status);
    if (!task->entry)
        return false;
    if (task->model_serial && task->model_serial != task->entry->serial)
        return FAIL(&task->status, NOT_FOUND, "the model %s was dropped meanwhile",
                    quote(task->request.model).text);
    task->model_serial = task->entry->serial;
    task->model = task->entry->model;
    return true;
}

enum task_state task_then(struct task *task, task_step_fn *next)
{
    task->step = next;
    if (!next || task->status.code != STATUS_OK || (!task->detached && !find_model(task)))
        return TASK_DONE;
    bool waits = !task->detached && (!task_may_step(task) || journal_blocks(task));
    return waits ? TASK_BLOCKED : next(task);
}

enum task_state task_compute(struct task *task, double cost, void (*work)(struct task *task),
                             task_step_fn *next)
{
    task->work = work;
    task->offloaded = cost;
    task->step = next;
    if (cost > SLICE_WORK)
        return TASK_OFFLOAD;
    work(task);
    return task_then(task, next);
}

static enum task_state unlock_after_work(struct task *task)
{
    task_unlock(task);
    return task_then(task, task->step_after_unlock);
}

static enum task_state lock_for_work(struct task *task)
{
    if (!task_lock(task, task->offloaded))
        return TASK_BLOCKED;
    task->step = unlock_after_work;
    return TASK_OFFLOAD;
}

enum task_state task_run_exclusively(struct task *task, double cost,
                                     void (*work)(struct task *task), task_step_fn *next)
{
    if (cost <= SLICE_WORK)
        return task_compute(task, cost, work, next);
    task->work = work;
    task->offloaded = cost;
    task->step_after_unlock = next;
    return task_then(task, lock_for_work);
}

void *task_job(struct task *task, size_t size, void (*end)(struct task *task))
{
    task->job_end = end;
    return task->job = mem_new(1, size);
}

static void end_job(struct task *task)
{
    if (task->job_end)
        task->job_end(task);
    if (task->zone)
        msgpack_zone_free(task->zone);
    task->job_end = NULL;
    task->zone = NULL;
}

// Giving much memory back takes long too. The job of a query holds nothing but memory of its own.
static bool frees_off_loop(const struct task *task)
{
    return task->reserved > LARGE_JOB_BYTES && task->job_end && op_specs[task->request.op].query;
}

// All but the reply.
static void release(struct task *task)
{
    end_job(task);
    task_unlock(task);
    task_release_memory(task);
    free(task->job);
    free(task->own_frame);
    task->job = task->own_frame = NULL;
}

static void give_up(struct task *task)
{
    status_set(&task->status, STATUS_UNAVAILABLE, "the client has gone");
}

enum task_state task_step(struct task *task)
{
    // The request is parsed, and no other thread has it, once the task has a model.
    if (task->abandoned && task->entry && task->step && op_specs[task->request.op].query)
        give_up(task);
    enum task_state state = task_then(task, task->step);
    if (state != TASK_DONE)
        return state;
    if (frees_off_loop(task)) {
        task_unlock(task);
        return task_compute(task, 2 * SLICE_WORK, end_job, NULL);
    }
    if (task->status.code != STATUS_OK)
        pack_error(task);
    if (task->packer.failed)
        abort();
    release(task);
    return TASK_DONE;
}

// Only work on copies is cut short: under the lock, even a query may be filling a cache.
void task_work(struct task *task)
{
    bool dispensable = !task->locked && op_specs[task->request.op].query;
    if (dispensable)
        cancel_watch(task->request.op == OP_fit ? &task->cancelled : &task->abandoned);
    task->work(task);
    cancel_watch(NULL);
    if (dispensable && task->abandoned)
        give_up(task);
}

void task_cancel(struct task *task)
{
    task->cancelled = true;
}

void task_abandon(struct task *task)
{
    task->abandoned = true;
    task_cancel(task);
}

bool task_work_is_long(const struct task *task)
{
    return !task->locked && task->offloaded > LONG_WORK;
}

void task_run(struct task *task)
{
    for (enum task_state state; (state = task_step(task)) != TASK_DONE;)
        if (state == TASK_OFFLOAD)
            task_work(task);
}

enum durability task_durability(const struct task *task)
{
    return task->durability;
}

const struct status *task_status(const struct task *task)
{
    return &task->status;
}

struct span task_reply(const struct task *task)
{
    return packer_span(&task->packer);
}

struct packer *task_reply_packer(struct task *task)
{
    return &task->packer;
}

struct secret *task_take_secret(struct task *task)
{
    struct secret *secret = task->secret;
    task->secret = NULL;
    return secret;
}

void task_settle(struct task *task, const struct status *outcome)
{
    task->durability = DURABILITY_NONE;
    if (!outcome->code)
        return;
    task->status = *outcome;
    pack_error(task);
}

void task_free(struct task *task)
{
    if (!task)
        return;
    release(task);
    secret_free(task->secret);
    packer_free(&task->packer);
    free(task->engine->spare_task);
    task->engine->spare_task = task;
}
