// The first step of each op, and what handlers are written with.
#pragma once

#include "daemon/engine/budget.h"
#include "daemon/engine/catalog.h"
#include "daemon/engine/journal.h"
#include "daemon/engine/locks.h"
#include "daemon/engine/stepping.h"

// What it costs to rank and pack one result, and to copy the bigram chain, for each n-gram.
enum { WORK_PER_RESULT = 2048, WORK_PER_NGRAM = 32 };

// The cost of a pass over all that a model holds.
static inline double whole_model_work(const struct task *task)
{
    return (double)task->entry->figures.memory_bytes * 40;
}

#define X(name) task_step_fn op_##name;
OPS(X)
#undef X
