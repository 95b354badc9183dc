// The transport to a daemon, on ZeroMQ.
#pragma once

#include "transport.h"

// As for `nextsym_open`. A bad endpoint fails the first request.
struct transport *socket_transport_new(const char *endpoint);
bool socket_transport_set_keys(struct transport *transport, const char *secret_file,
                               const char *server_file, struct status *status);
