// Binding sockets to endpoints, safely: ZeroMQ alone would take over another daemon's path, and
// delete a plain file there.
#pragma once

#include "daemon/server/authentication.h"

struct socket_file {
    char *path;
    int lock;
};

// Set `authenticator` and `group`, and zero the rest.
struct listeners {
    struct authenticator *authenticator;
    const char *group; // may be NULL
    ARRAY(struct socket_file) files;
    ARRAY(bool) claimed; // of the sockets that systemd passed
};

// A socket that listens at the path, which is systemd's if it passed one; -1 on failure.
int listeners_open(struct listeners *listeners, const char *path, struct status *status);
// One of systemd's sockets whose file has this name; -1 if none is left.
int listeners_claim_named(struct listeners *listeners, const char *name);
// Binds a ZeroMQ socket likewise. A tcp endpoint gets CURVE.
bool listeners_bind(struct listeners *listeners, struct loop_socket *socket, const char *endpoint,
                    struct status *status);
// Binds it to all of systemd's sockets that no endpoint has claimed.
bool listeners_adopt(struct listeners *listeners, struct loop_socket *socket,
                     struct status *status);
// Removes the socket files that it made.
void listeners_close(struct listeners *listeners);
