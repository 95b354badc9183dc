// Who may use a model, and what a snapshot waits for. docs/architecture.md has the protocol.
// Where one of these is false, the step returns TASK_BLOCKED. `work` is in multiplications.
#pragma once

#include "daemon/engine/task.h"

// Whether the task's next step may run on its model.
bool task_may_step(const struct task *task);

// Whether it could take the model's lock now, for this much work off the loop.
bool task_may_lock(const struct task *task, double work);
bool task_lock(struct task *task, double work);
// The same once no observe of the model is half applied.
bool task_lock_drained(struct task *task, double work);
// The same for work that leaves all that is stored as it is, so that a snapshot need not wait.
bool task_lock_to_read(struct task *task);
// Keeps a snapshot from beginning, as a lock does, but locks no model.
bool task_hold_off_snapshots(struct task *task, double work);
// Gives up either, if the task has it. So does the task's end.
void task_unlock(struct task *task);

// Whether an observe that takes several slices may begin.
bool task_may_observe(const struct task *task);
// Between these two the task is an active observe.
void task_begin_observing(struct task *task);
void task_end_observing(struct task *task);
