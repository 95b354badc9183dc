// The memory that an `observe` may need, and making room for it.
#pragma once

#include "daemon/engine/ops/observe/observation.h"

// The most by which the request's input can raise the memory in use. It is less for a model that
// can fade on the way.
size_t observe_growth(const struct task *task);
// The most that the lists in its reply can take.
size_t observe_reply_bytes(const struct task *task);
// Whether memory is short enough for these two to be worth a closer look at the input.
bool should_measure(const struct task *task, size_t growth, size_t reply_bytes);
// Takes that look, and goes on with `next`.
enum task_state measure_then(struct task *task, task_step_fn *next);

// Whether the model should fade to make this much room, rather than refuse.
bool should_fade(const struct task *task, size_t growth);
// Whether the slices so far have used up the memory.
bool should_fade_between_slices(struct task *task);
// Fades the model and goes on with `next`, with the model still locked.
enum task_state fade_then(struct task *task, task_step_fn *next);
