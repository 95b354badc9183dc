// Running a task's steps, on the loop or off it.
#pragma once

#include "daemon/engine/task.h"

// Work of about this many multiplications is a slice, and more than that leaves the loop.
#define SLICE_WORK 4e6

// A zeroed job of this size. `end` releases what it holds, however the task ends.
void *task_job(struct task *task, size_t size, void (*end)(struct task *task));
// Goes on with `next` at once, unless the task has failed or `next` is NULL.
enum task_state task_then(struct task *task, task_step_fn *next);
// Runs `work` first: off the loop if `cost` is over SLICE_WORK. There it may touch only the task,
// and a model that the task has locked.
enum task_state task_compute(struct task *task, double cost, void (*work)(struct task *task),
                             task_step_fn *next);
// The same for `work` that reads the model, which is locked while the work is off the loop.
enum task_state task_run_exclusively(struct task *task, double cost,
                                     void (*work)(struct task *task), task_step_fn *next);
// Goes on with another request, whose frame it takes, under the same `id`.
enum task_state task_become(struct task *task, char *frame, size_t size);
// Starts the reply of a request that succeeds again, after its `id`.
void task_restart_reply(struct task *task);
