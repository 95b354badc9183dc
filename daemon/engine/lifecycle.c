// Making and freeing an engine, and its settings.
#include "daemon/engine/catalog.h"
#include "daemon/engine/staged.h"
#include "daemon/engine/transfer.h"
#include "daemon/engine/unloaded.h"

struct engine *engine_new(size_t max_memory, int64_t now)
{
    struct engine *engine = NEW(struct engine);
    engine->counters.max_memory_bytes = max_memory;
    engine->started = now;
    engine->snapshot_deadline = INT64_MAX;
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    ARRAY_EACH (task, engine->replaying)
        task_free(*task);
    ARRAY_FREE(engine->replaying);
    engine_drop_staged(engine);
    void *object;
    for (size_t at = 0; (object = registry_next(&engine->entries, &at));)
        catalog_remove(engine, object);
    for (size_t at = 0; (object = registry_next(&engine->unloaded, &at));)
        unloaded_remove(engine, object);
    for (size_t at = 0; (object = registry_next(&engine->transfers, &at));)
        transfer_free(engine, object);
    registry_free(&engine->entries);
    registry_free(&engine->unloaded);
    registry_free(&engine->transfers);
    ARRAY_FREE(engine->timers);
    free(engine->spare_task);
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

void engine_hold(struct engine *engine, bool held)
{
    engine->held = held;
}

bool engine_at_rest(const struct engine *engine)
{
    return LIST_EMPTY(&engine->lock_holders);
}

void engine_set_spill(struct engine *engine, struct spill spill)
{
    engine->spill = spill;
}

void engine_set_outside_bytes(struct engine *engine, size_t bytes)
{
    engine->counters.memory_bytes += bytes - engine->outside_bytes;
    engine->outside_bytes = bytes;
}

int64_t engine_snapshot_deadline(const struct engine *engine)
{
    return engine->snapshot_deadline;
}

void engine_snapshot_begin(struct engine *engine)
{
    engine->snapshots_begun++;
    engine->snapshot_deadline = INT64_MAX;
}

void engine_snapshot_end(struct engine *engine)
{
    engine->snapshots_ended = engine->snapshots_begun;
}
