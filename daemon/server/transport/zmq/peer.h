// One client of the ROUTER socket: its session, and the replies that the socket would not take.
#pragma once

#include "daemon/server/transport/zmq/envelope.h"

// What all peers share.
struct peers {
    struct sessions *sessions;
    struct loop_socket socket;
    uv_async_t reply_freed; // wakes the loop when ZeroMQ frees a large reply
};

struct peer {
    struct session session;
    struct peers *peers;
    STAILQ_HEAD(, zmq_call) backlog;
    int connection; // the descriptor on which its last request came
    bool stopped_reading;
    size_t name_size;
    char name[];
};

struct peer *peer_new(struct peers *peers, struct span name);
// Its session must be idle, unless the socket's context has ended.
void peer_free(struct peer *peer);

// Queues the request; or, if the client has too much queued, refuses it; or, if the client also
// reads no replies, drops it.
void peer_receive(struct peer *peer, struct incoming *incoming);
// Sends what the socket would not take before. Returns whether some is still left.
bool peer_retry(struct peer *peer);
