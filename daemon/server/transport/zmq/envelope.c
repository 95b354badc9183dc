#include "daemon/server/transport/zmq/envelope.h"

#include <errno.h>
#include <unistd.h>

// A smaller frame shares one of ZeroMQ's buffers, and would keep all of it alive: it is copied.
enum { SHARED_BYTES = 8192 };

static bool add_to_envelope(struct incoming *incoming, struct span frame)
{
    if (frame.size > UINT8_MAX || incoming->envelope_size + 1 + frame.size > ENVELOPE_BYTES)
        return false;
    incoming->envelope[incoming->envelope_size++] = (char)frame.size;
    memcpy(incoming->envelope + incoming->envelope_size, frame.data, frame.size);
    incoming->envelope_size += frame.size;
    return true;
}

bool incoming_receive(struct incoming *incoming, struct loop_socket *socket)
{
    zmq_msg_init(&incoming->sender);
    if (!loop_socket_receive(socket, &incoming->sender))
        return false;
    zmq_msg_init(&incoming->body);
    incoming->envelope_size = 0;
    bool fits = true, delimited = true;
    while (loop_socket_receive(socket, &incoming->body) && zmq_msg_more(&incoming->body)) {
        fits = fits && add_to_envelope(incoming, message_span(&incoming->body));
        delimited = zmq_msg_size(&incoming->body) == 0;
    }
    incoming->malformed = !fits || !delimited;
    if (incoming->malformed)
        incoming->envelope_size = incoming->envelope_size && !incoming->envelope[0];
    return true;
}

void incoming_close(struct incoming *incoming)
{
    zmq_msg_close(&incoming->sender);
    zmq_msg_close(&incoming->body);
}

struct zmq_call *zmq_call_new(struct incoming *incoming)
{
    struct span body = message_span(&incoming->body);
    size_t copied = body.size <= SHARED_BYTES ? body.size : 0;
    struct zmq_call *call = mem_resize(NULL, 1, sizeof *call + incoming->envelope_size + copied);
    *call = (struct zmq_call){.envelope_size = incoming->envelope_size};
    memcpy(call->bytes, incoming->envelope, incoming->envelope_size);
    char *copy = memcpy(call->bytes + incoming->envelope_size, body.data, copied);
    zmq_msg_init(&call->message);
    if (copied < body.size)
        zmq_msg_move(&call->message, &incoming->body);
    call->call.job.frame =
        copied < body.size ? message_span(&call->message) : (struct span){copy, copied};
    return call;
}

void zmq_call_free(struct zmq_call *call)
{
    zmq_msg_close(&call->message);
    free(call);
}

// Only a message's first frame can be refused.
enum delivery zmq_call_send(struct zmq_call *call, struct loop_socket *socket,
                            struct span recipient)
{
    if (!loop_socket_send(socket, recipient, true))
        return errno == EAGAIN ? DELIVERY_FULL : DELIVERY_GONE;
    for (size_t at = 0; at < call->envelope_size;) {
        struct span frame = {call->bytes + at + 1, (uint8_t)call->bytes[at]};
        loop_socket_send(socket, frame, true);
        at += 1 + frame.size;
    }
    TEMP_FAILURE_RETRY(zmq_msg_send(&call->message, socket->handle, ZMQ_DONTWAIT));
    return DELIVERY_SENT;
}
