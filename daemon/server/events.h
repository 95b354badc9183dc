// The PUB socket for alerts.
#pragma once

#include "common/base/registry.h"
#include "daemon/engine/engine.h"
#include "daemon/server/loop_socket.h"

struct events {
    struct loop_socket socket;
    struct registry published; // how many alerts, by model
};

// Each alert gains `seq`, which counts a model's alerts from 1, so that a subscriber sees a gap.
void events_open(struct events *events, uv_loop_t *loop, void *context, struct engine *engine);
// Accepts a zeroed one.
void events_close(struct events *events);
