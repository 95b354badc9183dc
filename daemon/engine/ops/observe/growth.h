// The memory that an `observe` may need, and making room for it.
#pragma once

#include "daemon/engine/ops/handlers.h"

// The most by which the request's input, as `text` or as these tokens, can raise the memory in use.
// It is less for a model that can fade on the way.
size_t observe_growth(const struct task *task, const struct token_list *symbols);
// Whether the model should fade to make that room, rather than refuse.
bool should_fade(const struct task *task, size_t growth);
// Fades the model, which the task has locked, and goes on with `next`.
enum task_state fade_then(struct task *task, task_step_fn *next);
// Fades the model if the slices so far have used up the memory.
void fade_between_slices(struct task *task);
