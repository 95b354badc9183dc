// `export`, `import` and `merge`.
#include <math.h>

#include "daemon/engine/ops/handlers.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/transfer.h"
#include "daemon/engine/unloaded.h"
#include "daemon/model/assembly.h"
#include "daemon/model/export_format.h"

// About how much larger a model is in memory than exported.
enum { EXPANSION = 6 };

static void pack_export(struct task *task)
{
    struct model *model = task->model;
    struct writer writer = {0};
    if (task->request.format == FORMAT_ARPA)
        ngram_write_arpa(model->counts, model->vocab, &writer);
    else
        export_write(model, true, &writer);
    if (writer.bytes.count > MAX_TRANSFER_BYTES)
        status_set(&task->status, STATUS_TOO_LARGE, "the export is past the limit of 4 GiB");
    else
        pack_bytes(REPLY(task, "data"), bytes_span(&writer.bytes));
    ARRAY_FREE(writer.bytes);
}

// It asks for no memory, so that a model can be moved out of a daemon that is full.
enum task_state op_export(struct task *task)
{
    if (!task_lock(task))
        return TASK_BLOCKED;
    return task_compute(task, (double)task->entry->figures.memory_bytes, pack_export,
                        transfer_large_reply);
}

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
    if (size * EXPANSION > engine_room(task->engine) && !task_reserve(task, size * EXPANSION))
        return TASK_DONE;
    return task_compute(task, (double)size * 32, read_model, next);
}

static bool check_name_is_free(struct task *task)
{
    struct span name = task->request.model;
    if (registry_find(&task->engine->entries, name))
        return FAIL(&task->status, EXISTS, "the model %s exists: merge into it, or drop it first",
                    quote(name).text);
    return unloaded_check(task->engine, name, &task->status);
}

static enum task_state import(struct task *task)
{
    struct incoming *job = task->job;
    if (!check_name_is_free(task) || !task_reserve_model(task, job->model) ||
        !journal_commit(task, (struct change){OP_import, .added = job->model}))
        return TASK_DONE;
    catalog_add(task->engine, task->request.model, job->model);
    job->model = NULL;
    return TASK_DONE;
}

enum task_state op_import(struct task *task)
{
    return check_name_is_free(task) ? read_model_then(task, import) : TASK_DONE;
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

static enum task_state merge(struct task *task)
{
    struct incoming *job = task->job;
    enum task_state verdict;
    if (!task_lock(task))
        return TASK_BLOCKED;
    if (!producer_admit(task, &verdict))
        return verdict;
    if (!model_check_merge(task->model, job->model, &task->status) ||
        !task_reserve(task, 2 * model_bytes(job->model)) ||
        !journal_commit(task, (struct change){.op = OP_merge}))
        return TASK_DONE;
    producer_advance(task);
    return task_compute(task, INFINITY, add_model, NULL);
}

enum task_state op_merge(struct task *task)
{
    return read_model_then(task, merge);
}
