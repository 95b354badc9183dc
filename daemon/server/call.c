#include "daemon/server/call.h"

#include <errno.h>
#include <unistd.h>

#include "proto/codec/unpack.h"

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

struct call *call_new(struct incoming *incoming, struct peer *peer)
{
    struct span body = message_span(&incoming->body);
    size_t copied = body.size <= SHARED_BYTES ? body.size : 0;
    struct call *call = mem_resize(NULL, 1, sizeof *call + incoming->envelope_size + copied);
    *call = (struct call){.peer = peer, .envelope_size = incoming->envelope_size};
    memcpy(call->bytes, incoming->envelope, incoming->envelope_size);
    char *copy = memcpy(call->bytes + incoming->envelope_size, body.data, copied);
    zmq_msg_init(&call->message);
    if (copied < body.size)
        zmq_msg_move(&call->message, &incoming->body);
    call->job.frame =
        copied < body.size ? message_span(&call->message) : (struct span){copy, copied};
    return call;
}

void call_free(struct call *call)
{
    zmq_msg_close(&call->message);
    free(call);
}

struct packer refusal_for(struct span message, const struct status *status)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object value;
    const msgpack_object *id = zone && unpack_field(message, "id", zone, &value) ? &value : NULL;
    struct packer packer = {0};
    pack_refusal(&packer, id, status);
    msgpack_zone_free(zone);
    return packer;
}

// Only a message's first frame can be refused.
enum delivery call_send(struct call *call, struct loop_socket *socket, struct span recipient)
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
