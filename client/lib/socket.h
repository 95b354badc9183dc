// The transport to a daemon: by its direct socket, or through ZeroMQ.
#pragma once

#include "client/lib/transport.h"

// As for `nextsym_open`. A bad endpoint fails the first request. With `until_exit`, closing leaves
// libzmq's threads for the process's exit to end, which saves a sixth of a short command's time.
struct transport *socket_transport_new(const char *endpoint, bool until_exit);
