// Runs the engine's timed tasks, from one libuv timer.
#pragma once

#include "daemon/server/scheduler.h"

struct engine_timer {
    struct job_queue queue;
    struct job job;
    uv_timer_t handle;
    int64_t armed; // when the timer goes off; INT64_MAX if it is stopped
};

void engine_timer_init(struct engine_timer *engine_timer, struct scheduler *scheduler);
// Call it before the loop sleeps.
void engine_timer_arm(struct engine_timer *engine_timer);
