#include "daemon/engine/core.h"
#include "daemon/engine/state/producer.h"
#include "daemon/engine/state/stream.h"
#include "daemon/engine/transfer.h"

struct engine *engine_new(size_t max_memory, int64_t now)
{
    struct engine *engine = NEW(struct engine);
    engine->counters.max_memory_bytes = max_memory;
    engine->started = now;
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    ARRAY_EACH (task, engine->replaying)
        task_free(*task);
    ARRAY_FREE(engine->replaying);
    void *object;
    for (size_t at = 0; (object = registry_next(&engine->models, &at));)
        model_free(object);
    for (size_t at = 0; (object = registry_next(&engine->transfers, &at));)
        transfer_free(engine, object);
    registry_free(&engine->models);
    registry_free(&engine->transfers);
    ARRAY_FREE(engine->timers);
    free(engine);
}

void engine_set_max_memory(struct engine *engine, size_t max_memory)
{
    engine->counters.max_memory_bytes = max_memory;
}

struct counters *engine_counters(struct engine *engine)
{
    return &engine->counters;
}

void engine_on_alert(struct engine *engine,
                     void (*publish)(void *context, struct span model, struct span alert),
                     void *context)
{
    engine->publish = publish;
    engine->publish_context = context;
}

size_t engine_room(const struct engine *engine)
{
    const struct counters *counters = &engine->counters;
    return counters->max_memory_bytes - MIN(counters->memory_bytes, counters->max_memory_bytes);
}

void engine_account(struct engine *engine, struct model *model)
{
    engine->counters.memory_bytes -= model->figures.memory_bytes;
    model->figures = model_measure(model);
    engine->counters.memory_bytes += model->figures.memory_bytes;
}

void engine_add(struct engine *engine, struct span name, struct model *model)
{
    model->number = registry_add(&engine->models, name, model);
    model->serial = ++engine->serials;
    model->timers = &engine->timers;
    engine_account(engine, model);
}

void engine_remove(struct engine *engine, struct model *model)
{
    engine->counters.memory_bytes -= model->figures.memory_bytes;
    registry_remove(&engine->models, model->number);
    model_free(model);
}

void engine_hold(struct engine *engine, bool held)
{
    engine->held = held;
}

bool engine_at_rest(const struct engine *engine)
{
    return engine->unrest == 0;
}

static void save_clients(const struct model *model, struct writer *writer)
{
    void *object;
    write_uint(writer, registry_count(&model->streams));
    for (size_t at = 0; (object = registry_next(&model->streams, &at));)
        stream_save(object, writer);
    write_uint(writer, registry_count(&model->producers));
    for (size_t at = 0; (object = registry_next(&model->producers, &at));)
        producer_save(object, writer);
}

bool engine_save_part(const struct engine *engine, size_t *at, struct writer *writer)
{
    const struct model *model = registry_next(&engine->models, at);
    if (!model)
        return false;
    write_span(writer, registry_name(&engine->models, model->number));
    model_save(model, model->settings.persist, writer);
    if (model->settings.persist)
        save_clients(model, writer);
    return true;
}

static void load_clients(struct model *model, struct reader *reader)
{
    for (size_t left = read_count(reader, 1); left && !reader->failed; left--)
        stream_load(model, reader);
    for (size_t left = read_count(reader, 1); left && !reader->failed; left--)
        producer_load(model, reader);
}

bool engine_load_part(struct engine *engine, struct reader *reader)
{
    struct span name = read_name(reader, &engine->models);
    struct model *model = model_load(reader);
    if (!model)
        return false;
    engine_add(engine, name, model);
    if (model->settings.persist)
        load_clients(model, reader);
    if (reader->failed)
        engine_remove(engine, model);
    else
        engine_account(engine, model);
    return !reader->failed;
}
