// The limits on a task's memory and work.
#pragma once

#include "daemon/engine/task.h"

// Sets memory aside until the task ends, or refuses. It leaves some for the other clients.
bool task_reserve(struct task *task, size_t bytes);
// The same for what the task's model may grow by. It leaves some for the other models.
bool task_reserve_growth(struct task *task, size_t bytes);
// What that would grant.
size_t task_room_to_grow(const struct task *task);
// The same for memory that is gone with the reply. A little is always granted, so that a full
// daemon still answers.
bool task_reserve_scratch(struct task *task, size_t bytes);
void task_release_memory(struct task *task);

// Refuses work past MAX_WORK.
bool task_check_work(struct task *task, double cost);
// Whether there is room for one more model, this one.
bool task_reserve_model(struct task *task, const struct model *model);
