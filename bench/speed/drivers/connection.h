// A bare client of the daemon, through ZeroMQ or on the direct socket. A failure ends the program.
#pragma once

#include "bench/speed/drivers/driver.h"

struct connection;

struct connection *connection_open(const char *endpoint);
// On the direct socket, requests wait for `connection_flush` and go in one write, as those of
// redis-benchmark do.
void connection_send(struct connection *connection, struct span request);
void connection_flush(struct connection *connection);
// Waits for the next reply, which is valid until the next call.
struct span connection_receive(struct connection *connection);
