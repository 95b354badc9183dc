#include "daemon/server/call.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "proto/codec/unpack.h"

// A smaller frame shares one of ZeroMQ's buffers, and would keep all of it alive: it is copied.
enum { SHARED_BYTES = 8192 };

static bool add_to_envelope(struct arrival *arrival, struct span frame)
{
    if (frame.size > UINT8_MAX || arrival->envelope_size + 1 + frame.size > ENVELOPE_BYTES)
        return false;
    arrival->envelope[arrival->envelope_size++] = (char)frame.size;
    memcpy(arrival->envelope + arrival->envelope_size, frame.data, frame.size);
    arrival->envelope_size += frame.size;
    return true;
}

bool arrival_receive(struct arrival *arrival, struct port *port)
{
    zmq_msg_init(&arrival->sender);
    if (!port_receive(port, &arrival->sender))
        return false;
    zmq_msg_init(&arrival->body);
    arrival->envelope_size = 0;
    bool fits = true, delimited = true;
    while (port_receive(port, &arrival->body) && zmq_msg_more(&arrival->body)) {
        fits = fits && add_to_envelope(arrival, message_span(&arrival->body));
        delimited = zmq_msg_size(&arrival->body) == 0;
    }
    arrival->malformed = !fits || !delimited;
    if (arrival->malformed)
        arrival->envelope_size = arrival->envelope_size && !arrival->envelope[0];
    return true;
}

void arrival_close(struct arrival *arrival)
{
    zmq_msg_close(&arrival->sender);
    zmq_msg_close(&arrival->body);
}

struct call *call_new(struct arrival *arrival, struct peer *peer)
{
    struct span body = message_span(&arrival->body);
    size_t copied = body.size <= SHARED_BYTES ? body.size : 0;
    struct call *call = mem_resize(NULL, 1, sizeof *call + arrival->envelope_size + copied);
    *call = (struct call){.peer = peer, .envelope_size = arrival->envelope_size};
    memcpy(call->bytes, arrival->envelope, arrival->envelope_size);
    char *copy = memcpy(call->bytes + arrival->envelope_size, body.data, copied);
    zmq_msg_init(&call->message);
    if (copied < body.size)
        zmq_msg_move(&call->message, &arrival->body);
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
    msgpack_object map;
    struct status unreadable;
    bool readable = zone && unpack_count(message) <= MAX_REQUEST_BYTES &&
                    unpack_map(message, zone, &map, &unreadable);
    const msgpack_object *id = readable ? object_get(&map, "id") : NULL;
    struct packer packer = {0};
    pack_refusal(&packer, id, status, 0);
    msgpack_zone_free(zone);
    return packer;
}

// Only a message's first frame can be refused.
enum delivery call_send(struct call *call, struct port *port, struct span recipient)
{
    if (!port_send(port, recipient, true))
        return errno == EAGAIN ? DELIVERY_FULL : DELIVERY_GONE;
    for (size_t at = 0; at < call->envelope_size;) {
        struct span frame = {call->bytes + at + 1, (uint8_t)call->bytes[at]};
        port_send(port, frame, true);
        at += 1 + frame.size;
    }
    TEMP_FAILURE_RETRY(zmq_msg_send(&call->message, port->socket, ZMQ_DONTWAIT));
    return DELIVERY_SENT;
}
