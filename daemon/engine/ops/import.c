// `import` and `merge`.
#include <math.h>

#include "daemon/engine/ops/handlers.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/unloaded.h"
#include "daemon/model/assembly.h"
#include "daemon/model/export_format.h"

// About how much larger a model is in memory than exported.
enum { EXPANSION = 6 };

struct incoming {
    struct model *model;
};

static void end_incoming(struct task *task)
{
    model_free(((struct incoming *)task->job)->model);
}

static void read_model(struct task *task)
{
    ((struct incoming *)task->job)->model = export_read(task->request.data, &task->status);
}

static enum task_state read_model_then(struct task *task, task_step_fn *next)
{
    size_t size = task->request.data.size;
    task_job(task, sizeof(struct incoming), end_incoming);
    if (!task_reserve_scratch(task, size * EXPANSION))
        return TASK_DONE;
    return task_compute(task, (double)size * 32, read_model, next);
}

// If not, `verdict` is what the step returns.
static bool name_is_free(struct task *task, enum task_state *verdict)
{
    struct span name = task->request.model;
    const struct entry *entry = registry_find(&task->engine->entries, name);
    *verdict = entry && entry->exclusive ? TASK_BLOCKED : TASK_DONE;
    if (entry && !entry->exclusive && !producer_answer_repeat(task, entry))
        status_set(&task->status, STATUS_EXISTS,
                   "the model %s exists: merge into it, or drop it first", quote(name).text);
    return !entry && unloaded_check(task->engine, name, &task->status);
}

// Its size is known now, and takes the place of the estimate.
static bool reserve_for_import(struct task *task, const struct model *model)
{
    task_release_memory(task);
    return task_reserve_scratch(task, task->frame.size) && task_reserve_model(task, model);
}

static enum task_state import(struct task *task)
{
    struct incoming *job = task->job;
    enum task_state verdict;
    if (!name_is_free(task, &verdict))
        return verdict;
    if (!task_hold_off_snapshots(task, (double)task->frame.size))
        return TASK_BLOCKED;
    if (!task->staged && !reserve_for_import(task, job->model))
        return TASK_DONE;
    if (!journal_commit_staged(task, (struct change){OP_import, .added = job->model}, &verdict))
        return verdict;
    task->entry = catalog_add(task->engine, task->request.model, job->model);
    job->model = NULL;
    producer_advance(task);
    catalog_account(task->engine, task->entry);
    return TASK_DONE;
}

enum task_state op_import(struct task *task)
{
    enum task_state verdict = TASK_DONE;
    if (!producer_check_numbering(&task->request, &task->status) || !name_is_free(task, &verdict))
        return verdict;
    return read_model_then(task, import);
}

static void add_model(struct task *task)
{
    struct incoming *job = task->job;
    const char *outcome = model_merge(task->model, job->model);
    if (outcome)
        pack_string(REPLY(task, "hmm"), outcome);
    model_free(job->model);
    job->model = NULL;
}

static enum task_state commit_merge(struct task *task)
{
    enum task_state verdict;
    if (!journal_commit_staged(task, (struct change){.op = OP_merge}, &verdict))
        return verdict;
    producer_advance(task);
    return task_compute(task, INFINITY, add_model, NULL);
}

static enum task_state merge(struct task *task)
{
    struct incoming *job = task->job;
    enum task_state verdict;
    if (!task_lock_drained(task, whole_model_work(task)))
        return TASK_BLOCKED;
    if (!producer_admit(task, &verdict))
        return verdict;
    if (model_check_merge(task->model, job->model, &task->status))
        task_reserve_growth(task, 2 * model_bytes(job->model));
    return task_then(task, commit_merge);
}

enum task_state op_merge(struct task *task)
{
    return read_model_then(task, merge);
}
