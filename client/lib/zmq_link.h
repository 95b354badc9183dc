// The transport to a daemon through ZeroMQ.
#pragma once

#include "client/lib/transport.h"

// `failure`, unless it is STATUS_OK, is what every call gives instead. NULL if memory runs out.
struct transport *zmq_link_new(const char *endpoint, const struct status *failure, bool until_exit);
