// One connection to the direct socket. A client that is too far ahead is simply not read.
#pragma once

#include "daemon/server/session.h"
#include "daemon/server/transport/direct/outbox.h"

struct direct_clients {
    struct sessions *sessions;
    LIST_HEAD(, direct_client) all;
    TAILQ_HEAD(, direct_client) due; // those that `direct_client_update` has work for
};

struct direct_client {
    struct session session;
    struct direct_clients *clients;
    LIST_ENTRY(direct_client) link;
    TAILQ_ENTRY(direct_client) due_link;
    bool is_due;

    uv_poll_t poll;
    int descriptor, events;
    bool input_ended, gone;

    struct frame_reader input;
    size_t admitted; // the size of the request that is partly read, once there is room for it
    struct outbox output;
    bool stalled; // the rest waits until the socket is writable
};

// Takes the descriptor.
void direct_client_open(struct direct_clients *clients, uv_loop_t *loop, int descriptor);
// Writes what it can, chooses what to wait for, and closes it once it is done.
void direct_client_update(struct direct_client *client);
// Reads no more, and drops the requests that have not begun.
void direct_client_stop(struct direct_client *client);
// None of its requests may be left.
void direct_client_close(struct direct_client *client);
