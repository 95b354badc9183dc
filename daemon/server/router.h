// The ROUTER socket, which serves REQ and DEALER clients alike.
#pragma once

#include "common/base/registry.h"
#include "daemon/server/connections.h"
#include "daemon/server/peer.h"

struct router {
    struct peers_shared shared;
    struct registry peers; // those for which something is held, by their routing id
    struct connection_monitor monitor;
    uv_timer_t timer;
    bool readable, stopping;
};

// `committer` need not be initialised until the first read.
void router_open(struct router *router, uv_loop_t *loop, void *context, struct committer *committer,
                 struct counters *counters);
// Takes in a bounded number of requests.
void router_read(struct router *router);
// Call it last before the loop sleeps. Returns whether there is more to read.
bool router_end_turn(struct router *router);
// Reads no more, and drops the requests that have not begun.
void router_stop(struct router *router);
// After the socket's context has ended, and before the loop's handles close.
void router_free(struct router *router);
