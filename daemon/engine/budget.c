#include "daemon/engine/budget.h"

enum { FREE_SCRATCH_BYTES = 4 << 20 };

size_t engine_room(const struct engine *engine)
{
    const struct counters *counters = &engine->counters;
    return counters->max_memory_bytes - MIN(counters->memory_bytes, counters->max_memory_bytes);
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

bool task_reserve_scratch(struct task *task, size_t bytes)
{
    return bytes <= FREE_SCRATCH_BYTES || task_reserve(task, bytes);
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
