// What the daemon holds for one client of the ROUTER socket: requests that wait their turn, and
// replies that it has not read. Both are bounded.
#pragma once

#include <stdatomic.h>

#include "exchange.h"

// What all clients share.
struct commons {
    struct port port;
    struct keeper *keeper;
    struct counters *counters;
    size_t held_bytes;        // in the daemon's own queues
    atomic_size_t lent_bytes; // of large replies, until ZeroMQ has sent them
    uv_async_t returned;      // wakes the loop when it has
};

struct client;

struct client *client_new(struct commons *commons, struct span name);
// It must be idle, unless the socket's context has ended.
void client_free(struct client *client);
// Whether nothing is held for it.
bool client_idle(const struct client *client);

// Queues the request; or, if the client has too much queued, refuses it; or, if the client also
// reads no replies, drops it.
void client_receive(struct client *client, struct arrival *arrival);
// Whether its next request would be refused, and waiting may change that.
bool client_crowding(const struct client *client);
// Waiting did not help: it is not to be waited for again until its queue is empty.
void client_give_up(struct client *client);
// Sends what the socket would not take before. Returns whether some is still left.
bool client_retry(struct client *client);
// Drops the requests that have not begun.
void client_withdraw(struct client *client);
