// A ZeroMQ socket on the event loop.
#pragma once

#include <uv.h>
#include <zmq.h>

#include "common/base/span.h"

// The socket's descriptor tells only of changes, and any call on the socket may swallow the news.
// So whoever uses a port ends with a `port_receive` that fails, or with `port_readable`.
struct port {
    void *socket;
    uv_poll_t poll;
    void (*wake)(void *owner); // may be NULL
    void *owner;
};

// The port's memory must last until the loop has ended.
void port_open(struct port *port, uv_loop_t *loop, void *context, int type, void (*wake)(void *),
               void *owner);
// Accepts a zeroed port.
void port_close(struct port *port);
void port_set(struct port *port, int option, int value);
// Bounds the queues of each peer, and cuts off one that sends a larger frame.
void port_limit(struct port *port, int incoming, int outgoing, int64_t frame_bytes);

bool port_readable(struct port *port);
// Never waits. `message` must be initialised.
bool port_receive(struct port *port, zmq_msg_t *message);
// Never waits. Sets errno when it fails.
bool port_send(struct port *port, struct span frame, bool more);

static inline struct span message_span(zmq_msg_t *message)
{
    return (struct span){zmq_msg_data(message), zmq_msg_size(message)};
}
