#include "daemon/engine/locks.h"

#include "daemon/engine/catalog.h"

static bool is_blocker(const struct task *task)
{
    return task->observing || task->locked;
}

// While a snapshot waits, work may still begin if it is under half of what some blocker has left.
// So short work never waits for long work, and the longest that is left still falls to nothing.
bool task_may_lock(const struct task *task, double work)
{
    if (!task->engine->held || is_blocker(task))
        return true;
    const struct task *blocker;
    LIST_FOREACH (blocker, &task->engine->snapshot_blockers, blocker_link)
        if (work < blocker->work_left / 2)
            return true;
    return false;
}

static void add_blocker(struct task *task, double work)
{
    if (is_blocker(task))
        return;
    LIST_INSERT_HEAD(&task->engine->snapshot_blockers, task, blocker_link);
    task->work_left = work;
}

static void drop_blocker(struct task *task)
{
    if (!is_blocker(task))
        LIST_REMOVE(task, blocker_link);
}

bool task_may_step(const struct task *task)
{
    return !task->entry->exclusive || task->entry->exclusive == task;
}

bool task_lock(struct task *task, double work)
{
    if (!task_may_lock(task, work))
        return false;
    add_blocker(task, work);
    task->locked = task->entry;
    task->entry->exclusive = task;
    return true;
}

bool task_lock_drained(struct task *task, double work)
{
    task->entry->drain_wanted = task->entry->active_observes;
    return !task->entry->active_observes && task_lock(task, work);
}

void task_unlock(struct task *task)
{
    if (!task->locked)
        return;
    catalog_account(task->engine, task->locked);
    task->locked->exclusive = NULL;
    task->locked = NULL;
    drop_blocker(task);
}

bool task_may_observe(const struct task *task, double work)
{
    return !task->entry->drain_wanted && task_may_lock(task, work);
}

void task_begin_observing(struct task *task, double work)
{
    add_blocker(task, work);
    task->observing = true;
    task->work_left = work;
    task->entry->active_observes++;
}

void task_end_observing(struct task *task)
{
    if (--task->entry->active_observes == 0)
        task->entry->drain_wanted = false;
    task->observing = false;
    drop_blocker(task);
}
