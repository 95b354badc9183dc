// What the daemon holds for one client of the ROUTER socket: requests that wait their turn, and
// replies that it has not read. Both are bounded.
#pragma once

#include <stdatomic.h>

#include "daemon/server/call.h"

// What all clients share.
struct peers_shared {
    struct loop_socket socket;
    struct committer *committer;
    struct counters *counters;
    size_t held_bytes;           // in the daemon's own queues
    atomic_size_t sending_bytes; // of large replies, until ZeroMQ has sent them
    size_t most_bytes;           // of those two
    uv_async_t reply_freed;      // wakes the loop when ZeroMQ frees one
};

// Counts what is held toward the memory limit, and works out how much more may be.
void peers_account(struct peers_shared *shared);

struct peer;

struct peer *peer_new(struct peers_shared *shared, struct span name);
// It must be idle, unless the socket's context has ended.
void peer_free(struct peer *peer);
// Whether nothing is held for it.
bool peer_idle(const struct peer *peer);

// Queues the request; or, if the client has too much queued, refuses it; or, if the client also
// reads no replies, drops it.
void peer_receive(struct peer *peer, struct incoming *incoming);
// The descriptor on which its last request came.
int peer_connection(const struct peer *peer);
// It has gone, so its queries are given up.
void peer_abandon(struct peer *peer);
// Sends what the socket would not take before. Returns whether some is still left.
bool peer_retry(struct peer *peer);
// Drops the requests that have not begun.
void peer_withdraw(struct peer *peer);
