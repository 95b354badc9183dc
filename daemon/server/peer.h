// What the daemon holds for one client of the ROUTER socket: requests that wait their turn, and
// replies that it has not read. Both are bounded.
#pragma once

#include <stdatomic.h>

#include "daemon/server/call.h"

// What all clients share.
struct commons {
    struct port port;
    struct keeper *keeper;
    struct counters *counters;
    size_t held_bytes;        // in the daemon's own queues
    atomic_size_t lent_bytes; // of large replies, until ZeroMQ has sent them
    uv_async_t returned;      // wakes the loop when it has
};

struct peer;

struct peer *peer_new(struct commons *commons, struct span name);
// It must be idle, unless the socket's context has ended.
void peer_free(struct peer *peer);
// Whether nothing is held for it.
bool peer_idle(const struct peer *peer);

// Queues the request; or, if the client has too much queued, refuses it; or, if the client also
// reads no replies, drops it.
void peer_receive(struct peer *peer, struct arrival *arrival);
// Whether its next request would be refused, and waiting may change that.
bool peer_crowding(const struct peer *peer);
// Waiting did not help: it is not to be waited for again until its queue is empty.
void peer_give_up(struct peer *peer);
// Sends what the socket would not take before. Returns whether some is still left.
bool peer_retry(struct peer *peer);
// Drops the requests that have not begun.
void peer_withdraw(struct peer *peer);
