// The ROUTER socket, which serves REQ and DEALER clients alike.
#pragma once

#include "common/base/registry.h"
#include "daemon/server/connections.h"
#include "daemon/server/transport/zmq/peer.h"

struct router {
    struct peers shared;
    struct registry peers; // those for which something is held, by their routing id
    struct connection_monitor monitor;
    uv_timer_t timer;
    bool woken, readable, stopping;
};

void router_open(struct router *router, uv_loop_t *loop, void *context, struct sessions *sessions);
// Takes in a bounded number of requests.
void router_read(struct router *router);
// Call it last before the loop sleeps. Returns whether there is more to read.
bool router_end_turn(struct router *router);
// Reads no more, and drops the requests that have not begun.
void router_stop(struct router *router);
// After the socket's context has ended, and before the loop's handles close.
void router_free(struct router *router);
