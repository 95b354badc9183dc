// Binding sockets to endpoints, safely: ZeroMQ alone would take over another daemon's path, and
// delete a plain file there.
#pragma once

#include "daemon/server/authentication.h"

struct socket_file {
    char *path;
    int lock;
};

// Set `keys` and `group`, and zero the rest.
struct listeners {
    const struct keys *keys;
    const char *group; // may be NULL
    ARRAY(struct socket_file) files;
    ARRAY(bool) claimed; // of the sockets that systemd passed
};

// Uses systemd's socket if one has that path. A tcp endpoint gets CURVE.
bool listeners_bind(struct listeners *listeners, struct loop_socket *socket, const char *endpoint,
                    struct status *status);
// Binds it to all of systemd's sockets that no endpoint has claimed.
bool listeners_adopt(struct listeners *listeners, struct loop_socket *socket,
                     struct status *status);
// Removes the socket files that it made.
void listeners_close(struct listeners *listeners);
