// What every ZeroMQ socket that connects to a daemon needs: its CURVE keys and common options.
#pragma once

#include "proto/codec/certificate.h"

// Zeroed, there are none.
struct client_keys {
    struct certificate own, server;
};

// For a file that is NULL, it takes $NEXTSYM_CERTIFICATE or $NEXTSYM_SERVER_KEY.
bool client_keys_read(struct client_keys *keys, const char *secret_file, const char *server_file,
                      struct status *status);
// Call it before connecting. For a tcp endpoint, keys that are missing come from those variables.
bool client_socket_prepare(void *socket, const char *endpoint, struct client_keys *keys,
                           struct status *status);
bool client_socket_set(void *socket, int option, int value);
