// Runs the engine's timers from one of the loop's.
#pragma once

#include "daemon/server/scheduler.h"

struct chores {
    struct lane lane;
    struct job job;
    uv_timer_t timer;
    int64_t armed; // when the timer goes off; INT64_MAX if it is stopped
};

void chores_init(struct chores *chores, struct scheduler *scheduler);
// Call it before the loop sleeps.
void chores_arm(struct chores *chores);
