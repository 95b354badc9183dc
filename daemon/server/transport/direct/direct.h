// The direct socket: a Unix stream socket that the loop reads and writes itself.
#pragma once

#include "daemon/server/transport/direct/direct_client.h"

struct direct {
    struct direct_clients clients;
    ARRAY(struct direct_listener *) listeners;
    uv_loop_t *loop;
    time_t reported;
};

void direct_open(struct direct *direct, uv_loop_t *loop, struct sessions *sessions);
// Takes a socket that listens.
void direct_listen(struct direct *direct, int descriptor);
// Writes the replies so far, and resumes the clients that there is room for again.
void direct_flush(struct direct *direct);
// Reads no more, and drops the requests that have not begun.
void direct_stop(struct direct *direct);
// Before the loop's last run, which frees the rest.
void direct_close(struct direct *direct);
