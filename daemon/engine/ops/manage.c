// The ops that make, remove and describe models.
#include "daemon/engine/core.h"
#include "daemon/engine/state/producer.h"
#include "daemon/engine/watch/log_source.h"
#include "daemon/engine/watch/watch.h"

enum { PARSE_WORK_PER_BYTE = 8 };

enum task_state op_ping(struct task *task)
{
    pack_string(REPLY(task, "version"), NEXTSYM_VERSION);
    return TASK_DONE;
}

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
        !given_parse(request->hmm, (enum tokens)request->tokens, &job->given, &task->status))
        return;
    job->settings.given = bytes_span(&job->given.bytes);
    job->model = model_new(&job->settings, &task->status);
}

static enum task_state confirm_model(struct task *task, const struct model *existing)
{
    const struct creation *job = task->job;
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
    const struct model *existing = registry_find(&task->engine->models, task->request.model);
    if (existing)
        return confirm_model(task, existing);
    if (!task_admit_model(task, job->model))
        return TASK_DONE;
    journal_request(task, task->frame);
    engine_add(task->engine, task->request.model, job->model);
    job->model = NULL;
    pack_bool(REPLY(task, "created"), true);
    return TASK_DONE;
}

enum task_state op_create(struct task *task)
{
    struct creation *job = task_job(task, sizeof *job, end_creation);
    if (!settings_from_request(&task->request, &job->settings, &task->status))
        return TASK_DONE;
    return task_compute(task, (double)task->frame.size * PARSE_WORK_PER_BYTE, build_model,
                        add_model);
}

// This goes ahead on a full disk too: it may be what lets a snapshot fit again.
enum task_state op_drop(struct task *task)
{
    if (!task_own(task))
        return TASK_BLOCKED;
    task_disown(task);
    journal_request(task, task->frame);
    engine_remove(task->engine, task->model);
    task->durability = DURABILITY_PURGED;
    return TASK_DONE;
}

static int compare_names(const void *a, const void *b, void *registry)
{
    struct span x = registry_name(registry, (*(struct model *const *)a)->number);
    struct span y = registry_name(registry, (*(struct model *const *)b)->number);
    int order = memcmp(x.data, y.data, MIN(x.size, y.size));
    return order ? order : (x.size > y.size) - (x.size < y.size);
}

// Packs an array with an item for each model, in the order of their names.
static void pack_models(struct task *task,
                        void (*pack)(struct packer *, struct span name, const struct model *))
{
    struct registry *registry = &task->engine->models;
    ARRAY(struct model *) models = {0};
    ARRAY_RESERVE(models, registry_count(registry));
    struct model *model;
    for (size_t at = 0; (model = registry_next(registry, &at));)
        ARRAY_PUSH(models, model);
    qsort_r(models.items, models.count, sizeof *models.items, compare_names, registry);
    pack_array(REPLY(task, "models"), models.count);
    ARRAY_EACH (each, models)
        pack(&task->packer, registry_name(registry, (*each)->number), *each);
    ARRAY_FREE(models);
}

static void pack_name(struct packer *packer, struct span name, const struct model *model)
{
    (void)model;
    pack_symbol(packer, name);
}

enum task_state op_list(struct task *task)
{
    pack_models(task, pack_name);
    return TASK_DONE;
}

static void pack_figures(const struct model *model, struct map *map)
{
#define X(name, kind, help) pack_uint(map_key(map, #name), model->figures.name);
    MODEL_COUNTERS(X)
#undef X
}

static void pack_model_stats(struct packer *packer, struct span name, const struct model *model)
{
    struct map map = map_begin(packer);
    pack_symbol(map_key(&map, "name"), name);
    pack_string(map_key(&map, "tokens"), field_choices(FIELD_tokens)[model->settings.tokens]);
    pack_figures(model, &map);
}

enum task_state op_stats(struct task *task)
{
    struct counters *counters = &task->engine->counters;
    counters->uptime_seconds = (uint64_t)MAX(0, task->now - task->engine->started) / 1000;
#define X(name, kind, help) pack_uint(REPLY(task, #name), counters->name);
    DAEMON_COUNTERS(X)
#undef X
    pack_models(task, pack_model_stats);
    return TASK_DONE;
}

enum task_state op_info(struct task *task)
{
    const struct model *model = task->model;
    struct settings settings = model->settings;
    settings.states = hidden_state_count(&model->hidden);
    settings_pack(&settings, &task->reply);
    pack_string(REPLY(task, "hmm"), hidden_kind(&model->hidden));
    pack_figures(model, &task->reply);
    pack_bool(REPLY(task, "exact"), !model->faded);
    pack_uint(REPLY(task, "epoch"), hidden_epoch(&model->hidden));
    if (model->watcher)
        pack_bool(REPLY(task, "warm"), watcher_warm(model->watcher));
    return TASK_DONE;
}

enum task_state op_producer(struct task *task)
{
    const struct producer *producer =
        registry_find(&task->model->producers, task->request.producer);
    // What it reports must not be lost afterwards, or the producer would skip that input.
    if (producer && task->model->settings.persist)
        journal_await(task);
    pack_int(REPLY(task, "seq"), producer ? producer->seq : 0);
    if (producer && producer->has_checkpoint)
        pack_symbol(REPLY(task, "checkpoint"), bytes_span(&producer->checkpoint));
    else
        pack_nil(REPLY(task, "checkpoint"));
    return TASK_DONE;
}

enum task_state op_templates(struct task *task)
{
    if (!task->model->templates)
        return REFUSE(task, BAD_REQUEST, "only a model whose `tokens` is `log` has templates");
    templates_pack(task->model, REPLY(task, "templates"));
    return TASK_DONE;
}
