#include "daemon/engine/budget.h"

// Scratch memory beside the limit: for one task, for all together, and what any task may have.
enum { FREE_SCRATCH_BYTES = 4 << 20, ALL_FREE_SCRATCH_BYTES = 16 << 20, TINY_BYTES = 32 << 10 };

// Whoever takes memory must leave this part of it free, and a model must also leave this part of
// its whole size. So the one that grows is refused first, and the others keep room to go on in.
enum { GROWTH_PARTS = 8, SIZE_PARTS = 32 };
// A model's growth is counted from zero again once it has gone this long without a refusal.
enum { GROWTH_MILLISECONDS = 60 * 1000 };

size_t engine_room(const struct engine *engine)
{
    const struct counters *counters = &engine->counters;
    return counters->max_memory_bytes - MIN(counters->memory_bytes, counters->max_memory_bytes);
}

// The most that can be taken so that `kept` stays free, and its own part too.
static size_t room_beside(const struct engine *engine, size_t kept)
{
    size_t room = engine_room(engine);
    return (room - MIN(room, kept)) / (GROWTH_PARTS + 1) * GROWTH_PARTS;
}

static bool reserve(struct task *task, size_t bytes, size_t room)
{
    struct counters *counters = &task->engine->counters;
    if (bytes > room && !task->replayed)
        return FAIL(&task->status, NO_MEMORY,
                    "this may need %.2f MiB, and %.1f of the %.1f MiB allowed are in use, with a "
                    "part of the rest kept for others: send less at a time, release streams, drop "
                    "a model or raise --max-memory",
                    (double)bytes / 0x1p20, (double)counters->memory_bytes / 0x1p20,
                    (double)counters->max_memory_bytes / 0x1p20);
    counters->memory_bytes += bytes;
    task->reserved += bytes;
    return true;
}

bool task_reserve(struct task *task, size_t bytes)
{
    return reserve(task, bytes, room_beside(task->engine, task->reserved / GROWTH_PARTS));
}

static bool growth_is_recent(const struct task *task)
{
    return task->now - task->entry->base_time < GROWTH_MILLISECONDS;
}

size_t task_room_to_grow(const struct task *task)
{
    size_t size = task->entry->figures.memory_bytes;
    size_t growth = growth_is_recent(task) ? size - MIN(size, task->entry->base_bytes) : 0;
    return room_beside(task->engine, growth / GROWTH_PARTS + size / SIZE_PARTS);
}

bool task_reserve_growth(struct task *task, size_t bytes)
{
    struct entry *entry = task->entry;
    bool granted = reserve(task, bytes, task_room_to_grow(task));
    if (!growth_is_recent(task))
        entry->base_bytes = entry->figures.memory_bytes;
    if (!growth_is_recent(task) || !granted)
        entry->base_time = task->now;
    return granted;
}

bool task_reserve_scratch(struct task *task, size_t bytes)
{
    struct engine *engine = task->engine;
    if (bytes <= TINY_BYTES)
        return true;
    if (task->free_scratch + bytes > FREE_SCRATCH_BYTES ||
        engine->free_scratch_bytes + bytes > ALL_FREE_SCRATCH_BYTES)
        return task_reserve(task, bytes);
    task->free_scratch += bytes;
    engine->free_scratch_bytes += bytes;
    return true;
}

void task_release_memory(struct task *task)
{
    task->engine->counters.memory_bytes -= task->reserved;
    task->engine->free_scratch_bytes -= task->free_scratch;
    task->reserved = task->free_scratch = 0;
}

bool task_check_work(struct task *task, double cost)
{
    return cost <= MAX_WORK ||
           FAIL(&task->status, TOO_LARGE,
                "this takes about %.2g multiplications and the limit is %.2g: ask for less", cost,
                MAX_WORK);
}

bool task_reserve_model(struct task *task, const struct model *model)
{
    if (registry_count(&task->engine->entries) >= MAX_MODELS)
        return FAIL(&task->status, TOO_LARGE, "there are %d models, which is the limit: drop some",
                    MAX_MODELS);
    return task_reserve(task, model_bytes(model));
}
