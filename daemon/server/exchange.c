#include "exchange.h"

#include <errno.h>
#include <unistd.h>

#include "unpack.h"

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

struct exchange *exchange_new(struct arrival *arrival, struct client *client)
{
    struct span body = message_span(&arrival->body);
    size_t copied = body.size <= SHARED_BYTES ? body.size : 0;
    struct exchange *exchange =
        mem_resize(NULL, 1, sizeof *exchange + arrival->envelope_size + copied);
    *exchange = (struct exchange){.client = client, .envelope_size = arrival->envelope_size};
    memcpy(exchange->bytes, arrival->envelope, arrival->envelope_size);
    char *copy = memcpy(exchange->bytes + arrival->envelope_size, body.data, copied);
    zmq_msg_init(&exchange->message);
    if (copied < body.size)
        zmq_msg_move(&exchange->message, &arrival->body);
    exchange->job.frame =
        copied < body.size ? message_span(&exchange->message) : (struct span){copy, copied};
    return exchange;
}

void exchange_free(struct exchange *exchange)
{
    zmq_msg_close(&exchange->message);
    free(exchange);
}

struct packer refusal_pack(struct span message, const struct status *status)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object map;
    struct status unreadable;
    const msgpack_object *id =
        zone && unpack_map(message, zone, &map, &unreadable) ? object_get(&map, "id") : NULL;
    struct packer packer = {0};
    struct map reply = map_begin(&packer);
    if (id)
        pack_object(map_key(&reply, "id"), id);
    pack_bool(map_key(&reply, "ok"), false);
    struct map error = map_begin(map_key(&reply, "error"));
    pack_string(map_key(&error, "code"), status_code_name(status->code));
    pack_symbol(map_key(&error, "message"), span_of(status->message));
    msgpack_zone_free(zone);
    return packer;
}

// Only a message's first frame can be refused.
enum delivery exchange_send(struct exchange *exchange, struct port *port, struct span recipient)
{
    if (!port_send(port, recipient, true))
        return errno == EAGAIN ? DELIVERY_FULL : DELIVERY_GONE;
    for (size_t at = 0; at < exchange->envelope_size;) {
        struct span frame = {exchange->bytes + at + 1, (uint8_t)exchange->bytes[at]};
        port_send(port, frame, true);
        at += 1 + frame.size;
    }
    TEMP_FAILURE_RETRY(zmq_msg_send(&exchange->message, port->socket, ZMQ_DONTWAIT));
    return DELIVERY_SENT;
}
