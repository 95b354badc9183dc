// `create` and `drop`.
#include "daemon/engine/hmm_codec.h"
#include "daemon/engine/ops/handlers.h"
#include "daemon/engine/settings_codec.h"
#include "daemon/engine/unloaded.h"
#include "daemon/model/assembly.h"
#include "daemon/model/format1.h"

enum { PARSE_WORK_PER_BYTE = 8 };

struct creation {
    struct settings settings;
    struct writer given;
    struct model *model;
};

static void end_creation(struct task *task)
{
    struct creation *job = task->job;
    ARRAY_FREE(job->given.bytes);
    model_free(job->model);
}

static void build_model(struct task *task)
{
    struct creation *job = task->job;
    const struct request *request = &task->request;
    if (request->hmm &&
        !hmm_parse(request->hmm, (enum tokens)job->settings.tokens, &job->given, &task->status))
        return;
    job->settings.given = bytes_span(&job->given.bytes);
    job->model = model_new(&job->settings, vocab_new(), &task->status);
}

static enum task_state confirm_model(struct task *task, const struct model *existing)
{
    struct creation *job = task->job;
    if (!GIVEN(&task->request, budget)) // `configure` may have changed it
        job->settings.budget = existing->settings.budget;
    const char *differs = settings_difference(&existing->settings, &job->settings);
    if (differs)
        return REFUSE(task, EXISTS,
                      "the model %s exists with another `%s`: drop it, or choose "
                      "another name",
                      quote(task->request.model).text, differs);
    journal_await(task); // the first `create` may not be on disk yet
    pack_bool(REPLY(task, "created"), false);
    return TASK_DONE;
}

static enum task_state add_model(struct task *task)
{
    struct creation *job = task->job;
    const struct entry *existing = registry_find(&task->engine->entries, task->request.model);
    if (existing)
        return confirm_model(task, existing->model);
    if (!unloaded_check(task->engine, task->request.model, &task->status) ||
        !task_reserve_model(task, job->model) ||
        !journal_commit(task, (struct change){OP_create, .added = job->model}))
        return TASK_DONE;
    catalog_add(task->engine, task->request.model, job->model);
    job->model = NULL;
    pack_bool(REPLY(task, "created"), true);
    return TASK_DONE;
}

enum task_state op_create(struct task *task)
{
    struct creation *job = task_job(task, sizeof *job, end_creation);
    if (!settings_from_request(&task->request, &job->settings, &task->status))
        return TASK_DONE;
    if (task->format1)
        format1_fill_defaults(&job->settings, task->request.given);
    return task_compute(task, (double)task->frame.size * PARSE_WORK_PER_BYTE, build_model,
                        add_model);
}

static void free_dropped(struct task *task)
{
    entry_free(task->entry);
    task->entry = NULL;
}

// An engine that is freed meanwhile must not lose track of it.
static void end_drop(struct task *task)
{
    if (task->entry)
        free_dropped(task);
}

static enum task_state drop_loaded(struct task *task)
{
    double work = whole_model_work(task);
    if (!task_lock_drained(task, 0))
        return TASK_BLOCKED;
    task_unlock(task);
    if (!journal_commit(task, (struct change){.op = OP_drop}))
        return TASK_DONE;
    catalog_detach(task->engine, task->entry);
    task->job_end = end_drop;
    return task_compute(task, work, free_dropped, NULL);
}

// Even if the model is missing, the reply waits for a purge: a crash may have cut the last one
// short.
enum task_state op_drop(struct task *task)
{
    struct engine *engine = task->engine;
    struct unloaded *unloaded = registry_find(&engine->unloaded, task->request.model);
    bool missing = !unloaded && !registry_find(&engine->entries, task->request.model);
    task->detached = unloaded || (missing && task->request.missing_ok);
    if (!task->detached)
        return task_then(task, drop_loaded);
    if (journal_commit(task, (struct change){.op = OP_drop}) && unloaded)
        unloaded_remove(engine, unloaded);
    return TASK_DONE;
}
