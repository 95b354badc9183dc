// A ZeroMQ socket on the event loop.
#pragma once

#include <uv.h>
#include <zmq.h>

#include "common/base/span.h"

// ZMQ_FD is edge-triggered, and any call on the socket may consume the edge. So each use must end
// with a `loop_socket_receive` that fails, or with `loop_socket_readable`.
struct loop_socket {
    void *handle; // ZeroMQ's
    uv_poll_t poll;
    void (*wake)(void *owner); // may be NULL
    void *owner;
    // If set, a frame that it refuses is never received.
    bool (*admits)(void *guard, zmq_msg_t *frame);
    void *guard;
    bool in_message; // more frames are due of a message that was admitted in part
};

// Its memory must last until the loop has ended.
void loop_socket_open(struct loop_socket *socket, uv_loop_t *loop, void *context, int type,
                      void (*wake)(void *), void *owner);
// Accepts a zeroed one.
void loop_socket_close(struct loop_socket *socket);
void loop_socket_set(struct loop_socket *socket, int option, int value);
// Bounds the queues of each peer, and cuts off one that sends a larger frame.
void loop_socket_limit(struct loop_socket *socket, int incoming, int outgoing, int64_t frame_bytes);

bool loop_socket_readable(struct loop_socket *socket);
// Never waits. `message` must be initialised.
bool loop_socket_receive(struct loop_socket *socket, zmq_msg_t *message);
// Never waits. Sets errno when it fails.
bool loop_socket_send(struct loop_socket *socket, struct span frame, bool more);

static inline struct span message_span(zmq_msg_t *message)
{
    return (struct span){zmq_msg_data(message), zmq_msg_size(message)};
}
