// A thread for one piece of a task's work.
#pragma once

#include <pthread.h>

#include "daemon/engine/engine.h"

struct worker {
    struct task *task; // NULL while there is no thread
    pthread_t thread;
    int done; // readable once the work is over
};

// False if the system has no thread to give.
bool worker_start(struct worker *worker, struct task *task);
// Waits for the work to end, and gives the task back.
struct task *worker_join(struct worker *worker);
