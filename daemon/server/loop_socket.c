#include "daemon/server/loop_socket.h"

#include <stdlib.h>
#include <unistd.h>

// How long replies may take to leave when the daemon stops.
enum { LINGER_MS = 500 };

static void on_change(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct loop_socket *socket = poll->data;
    if (socket->wake)
        socket->wake(socket->owner);
}

void loop_socket_open(struct loop_socket *socket, uv_loop_t *loop, void *context, int type,
                      void (*wake)(void *), void *owner)
{
    *socket =
        (struct loop_socket){.handle = zmq_socket(context, type), .wake = wake, .owner = owner};
    int descriptor;
    size_t size = sizeof descriptor;
    // Only a process that starts with no descriptors or memory to spare can fail here.
    if (zmq_getsockopt(socket->handle, ZMQ_FD, &descriptor, &size) != 0 ||
        uv_poll_init(loop, &socket->poll, descriptor) != 0)
        abort();
    socket->poll.data = socket;
    uv_poll_start(&socket->poll, UV_READABLE, on_change);
    loop_socket_set(socket, ZMQ_LINGER, LINGER_MS);
}

void loop_socket_close(struct loop_socket *socket)
{
    if (!socket->handle)
        return;
    uv_close((uv_handle_t *)&socket->poll, NULL);
    zmq_close(socket->handle);
    socket->handle = NULL;
}

void loop_socket_set(struct loop_socket *socket, int option, int value)
{
    zmq_setsockopt(socket->handle, option, &value, sizeof value);
}

void loop_socket_limit(struct loop_socket *socket, int incoming, int outgoing, int64_t frame_bytes)
{
    loop_socket_set(socket, ZMQ_RCVHWM, incoming);
    loop_socket_set(socket, ZMQ_SNDHWM, outgoing);
    zmq_setsockopt(socket->handle, ZMQ_MAXMSGSIZE, &frame_bytes, sizeof frame_bytes);
}

// ZeroMQ passes on EINTR even from calls that do not wait, hence the retries.
bool loop_socket_readable(struct loop_socket *socket)
{
    int events = 0;
    size_t size = sizeof events;
    TEMP_FAILURE_RETRY(zmq_getsockopt(socket->handle, ZMQ_EVENTS, &events, &size));
    return events & ZMQ_POLLIN;
}

bool loop_socket_receive(struct loop_socket *socket, zmq_msg_t *message)
{
    while (TEMP_FAILURE_RETRY(zmq_msg_recv(message, socket->handle, ZMQ_DONTWAIT)) >= 0) {
        if (!socket->admits)
            return true;
        bool more = zmq_msg_more(message), admitted = socket->admits(socket->guard, message);
        if (!admitted && (more || !socket->in_message))
            continue;
        // A ROUTER's first frame may not say who sent it. The message then ends in an empty frame.
        if (!admitted) {
            zmq_msg_close(message);
            zmq_msg_init(message);
        }
        socket->in_message = more;
        return true;
    }
    return false;
}

bool loop_socket_send(struct loop_socket *socket, struct span frame, bool more)
{
    int flags = ZMQ_DONTWAIT | (more ? ZMQ_SNDMORE : 0);
    return TEMP_FAILURE_RETRY(zmq_send(socket->handle, frame.data, frame.size, flags)) >= 0;
}
