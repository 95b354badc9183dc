#include "daemon/engine/locks.h"

#include "daemon/engine/catalog.h"

bool task_may_step(const struct task *task)
{
    return !task->entry->exclusive || task->entry->exclusive == task;
}

// While a snapshot waits, a lock is still given for under half of the work that some lock is held
// for. So short work never waits for long work, and the longest that is left still falls to
// nothing.
bool task_may_lock(const struct task *task, double work)
{
    if (!task->engine->held || task->holds_off_snapshots)
        return true;
    const struct task *holder;
    LIST_FOREACH (holder, &task->engine->lock_holders, lock_link)
        if (work < holder->locked_work / 2)
            return true;
    return false;
}

bool task_hold_off_snapshots(struct task *task, double work)
{
    if (!task_may_lock(task, work))
        return false;
    if (!task->holds_off_snapshots)
        LIST_INSERT_HEAD(&task->engine->lock_holders, task, lock_link);
    task->holds_off_snapshots = true;
    task->locked_work = work;
    return true;
}

static bool take_model(struct task *task)
{
    task->locked = task->entry;
    task->entry->exclusive = task;
    return true;
}

static bool drain(struct entry *entry)
{
    entry->drain_wanted = entry->active_observes;
    return !entry->active_observes;
}

bool task_lock(struct task *task, double work)
{
    return task_hold_off_snapshots(task, work) && take_model(task);
}

bool task_lock_drained(struct task *task, double work)
{
    return drain(task->entry) && task_lock(task, work);
}

bool task_lock_to_read(struct task *task)
{
    return drain(task->entry) && take_model(task);
}

void task_unlock(struct task *task)
{
    if (task->holds_off_snapshots)
        LIST_REMOVE(task, lock_link);
    task->holds_off_snapshots = false;
    if (!task->locked)
        return;
    catalog_account(task->engine, task->locked);
    task->locked->exclusive = NULL;
    task->locked = NULL;
}

bool task_may_observe(const struct task *task)
{
    return !task->entry->drain_wanted;
}

void task_begin_observing(struct task *task)
{
    LIST_INSERT_HEAD(&task->engine->active_observes, task, observe_link);
    task->entry->active_observes++;
}

void task_end_observing(struct task *task)
{
    LIST_REMOVE(task, observe_link);
    if (--task->entry->active_observes == 0)
        task->entry->drain_wanted = false;
}
