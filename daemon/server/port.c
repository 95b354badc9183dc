#include "daemon/server/port.h"

#include <stdlib.h>
#include <unistd.h>

// How long replies may take to leave when the daemon stops.
enum { LINGER_MS = 500 };

static void on_change(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct port *port = poll->data;
    if (port->wake)
        port->wake(port->owner);
}

void port_open(struct port *port, uv_loop_t *loop, void *context, int type, void (*wake)(void *),
               void *owner)
{
    *port = (struct port){.socket = zmq_socket(context, type), .wake = wake, .owner = owner};
    int descriptor;
    size_t size = sizeof descriptor;
    // Only a process that starts with no descriptors or memory to spare can fail here.
    if (zmq_getsockopt(port->socket, ZMQ_FD, &descriptor, &size) != 0 ||
        uv_poll_init(loop, &port->poll, descriptor) != 0)
        abort();
    port->poll.data = port;
    uv_poll_start(&port->poll, UV_READABLE, on_change);
    port_set(port, ZMQ_LINGER, LINGER_MS);
}

void port_close(struct port *port)
{
    if (!port->socket)
        return;
    uv_close((uv_handle_t *)&port->poll, NULL);
    zmq_close(port->socket);
    port->socket = NULL;
}

void port_set(struct port *port, int option, int value)
{
    zmq_setsockopt(port->socket, option, &value, sizeof value);
}

void port_limit(struct port *port, int incoming, int outgoing, int64_t frame_bytes)
{
    port_set(port, ZMQ_RCVHWM, incoming);
    port_set(port, ZMQ_SNDHWM, outgoing);
    zmq_setsockopt(port->socket, ZMQ_MAXMSGSIZE, &frame_bytes, sizeof frame_bytes);
}

// ZeroMQ passes on EINTR even from calls that do not wait, hence the retries.
bool port_readable(struct port *port)
{
    int events = 0;
    size_t size = sizeof events;
    TEMP_FAILURE_RETRY(zmq_getsockopt(port->socket, ZMQ_EVENTS, &events, &size));
    return events & ZMQ_POLLIN;
}

bool port_receive(struct port *port, zmq_msg_t *message)
{
    return TEMP_FAILURE_RETRY(zmq_msg_recv(message, port->socket, ZMQ_DONTWAIT)) >= 0;
}

bool port_send(struct port *port, struct span frame, bool more)
{
    int flags = ZMQ_DONTWAIT | (more ? ZMQ_SNDMORE : 0);
    return TEMP_FAILURE_RETRY(zmq_send(port->socket, frame.data, frame.size, flags)) >= 0;
}
