// The ops that describe the engine and its models.
#include "daemon/engine/ops/handlers.h"
#include "daemon/engine/producer.h"
#include "daemon/engine/settings_codec.h"
#include "daemon/engine/unloaded.h"
#include "daemon/model/detector/policy_part.h"

enum task_state op_ping(struct task *task)
{
    pack_string(REPLY(task, "version"), NEXTSYM_VERSION);
    return TASK_DONE;
}

// Packs an array with an item for each model, in the order of their names.
static void pack_models(struct task *task,
                        void (*pack)(struct packer *, struct span name, const struct entry *))
{
    size_t count = registry_count(&task->engine->entries);
    void **entries = registry_sorted(&task->engine->entries);
    pack_array(REPLY(task, "models"), count);
    for (size_t i = 0; i < count; i++)
        pack(&task->packer, catalog_name(task->engine, entries[i]), entries[i]);
    free(entries);
}

static void pack_name(struct packer *packer, struct span name, const struct entry *entry)
{
    (void)entry;
    pack_symbol(packer, name);
}

enum task_state op_list(struct task *task)
{
    const struct registry *registry = &task->engine->unloaded;
    const struct unloaded *unloaded;
    pack_models(task, pack_name);
    if (registry_count(registry))
        pack_array(REPLY(task, "unloaded"), registry_count(registry));
    for (size_t at = 0; (unloaded = registry_next(registry, &at));)
        pack_symbol(&task->packer, registry_name(registry, unloaded->number));
    return TASK_DONE;
}

static void pack_figures(const struct entry *entry, struct map *map)
{
#define X(name, kind, help) pack_uint(map_key(map, #name), entry->figures.name);
    MODEL_COUNTERS(X)
#undef X
}

static void pack_model_stats(struct packer *packer, struct span name, const struct entry *entry)
{
    struct map map = map_begin(packer);
    pack_symbol(map_key(&map, "name"), name);
    pack_string(map_key(&map, "tokens"),
                field_choices(FIELD_tokens)[entry->model->settings.tokens]);
    pack_figures(entry, &map);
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
    settings.states = hidden_state_count(model->hidden);
    settings_pack(&settings, &task->reply);
    pack_string(REPLY(task, "hmm"), model->hidden->kind->part.tag);
    if (model_format(model).family)
        pack_uint(REPLY(task, "width"), model_format(model).width);
    pack_figures(task->entry, &task->reply);
    pack_bool(REPLY(task, "exact"), !model->faded);
    pack_uint(REPLY(task, "epoch"), hidden_epoch(model->hidden));
    if (model->policy)
        pack_bool(REPLY(task, "warm"), policy_warm(model->policy));
    return TASK_DONE;
}

enum task_state op_producer(struct task *task)
{
    const struct producer *producer =
        registry_find(&task->entry->producers, task->request.producer);
    // What it reports must not be lost afterwards, or the producer would skip that input.
    if (producer)
        journal_await(task);
    pack_int(REPLY(task, "seq"), producer ? producer->seq : 0);
    if (producer && producer->has_checkpoint)
        pack_symbol(REPLY(task, "checkpoint"), bytes_span(&producer->checkpoint));
    else
        pack_nil(REPLY(task, "checkpoint"));
    return TASK_DONE;
}

static void pack_template(const struct source *source, const struct template_row *row,
                          struct packer *packer)
{
    byte_array text = {0};
    struct map map = map_begin(packer);
    source->ops->describe(source->state, row->symbol, &text);
    pack_uint(map_key(&map, "id"), row->id);
    pack_symbol(map_key(&map, "symbol"), row->symbol);
    pack_symbol(map_key(&map, "template"), bytes_span(&text));
    pack_uint(map_key(&map, "count"), row->count);
    ARRAY_FREE(text);
}

static void pack_templates(struct task *task)
{
    const struct source *source = &task->model->source;
    template_rows rows = {0};
    source->ops->list(source->state, &rows);
    pack_array(REPLY(task, "templates"), rows.count);
    ARRAY_EACH (row, rows)
        pack_template(source, row, &task->packer);
    ARRAY_FREE(rows);
}

enum task_state op_templates(struct task *task)
{
    enum { WORK_PER_BYTE = 64 };
    size_t bytes = vocab_bytes(task->model->vocab);
    if (!task->model->source.ops->list)
        return REFUSE(task, BAD_REQUEST, "only a model whose `tokens` is `log` has templates");
    if (!task_reserve_scratch(task, 4 * bytes))
        return TASK_DONE;
    return task_run_exclusively(task, (double)bytes * WORK_PER_BYTE, pack_templates, NULL);
}
