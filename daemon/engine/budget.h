// The limits on a task's memory and work.
#pragma once

#include "daemon/engine/task.h"

// Memory that is neither in use nor set aside.
size_t engine_room(const struct engine *engine);
// Sets memory aside until the task ends, or refuses.
bool task_reserve(struct task *task, size_t bytes);
// The same for memory that is gone with the reply. A little is always granted, so that a full
// daemon still answers.
bool task_reserve_scratch(struct task *task, size_t bytes);
// Refuses work past MAX_WORK.
bool task_check_work(struct task *task, double cost);
// Whether there is room for one more model, this one.
bool task_reserve_model(struct task *task, const struct model *model);
