// The first step of each op, and what handlers are written with.
#pragma once

#include "daemon/engine/budget.h"
#include "daemon/engine/catalog.h"
#include "daemon/engine/journal.h"
#include "daemon/engine/stepping.h"

// What it costs to rank and pack one result, and to copy the bigram chain, for each n-gram.
enum { WORK_PER_RESULT = 256, WORK_PER_NGRAM = 32 };

#define X(name) task_step_fn op_##name;
OPS(X)
#undef X
