#include "daemon/server/events.h"

#include "proto/codec/pack.h"
#include "proto/codec/unpack.h"

enum { QUEUED_ALERTS = 1000, SUBSCRIPTION_BYTES = 4096 };

static uint64_t next_number(struct events *events, struct span model)
{
    uint64_t *count = registry_find(&events->published, model);
    if (!count) {
        count = NEW(uint64_t);
        registry_add(&events->published, model, count);
    }
    return ++*count;
}

static void pack_numbered(struct packer *packer, const msgpack_object_map *alert, uint64_t number)
{
    pack_map(packer, alert->size + 1);
    for (uint32_t i = 0; i < alert->size; i++) {
        pack_object(packer, &alert->ptr[i].key);
        pack_object(packer, &alert->ptr[i].val);
    }
    pack_string(packer, "seq");
    pack_uint(packer, number);
}

// ZeroMQ processes subscriptions and disconnections only during a call on the socket. It hands the
// subscriptions over too, which is how the authenticator learns each subscriber's key.
static void on_wake(void *events)
{
    zmq_msg_t subscription;
    zmq_msg_init(&subscription);
    while (loop_socket_receive(&((struct events *)events)->socket, &subscription))
        continue;
    zmq_msg_close(&subscription);
}

static void publish(void *context, struct span model, struct span alert)
{
    struct events *events = context;
    uint64_t number = next_number(events, model);
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object map;
    struct status status;
    struct packer packer = {0};
    on_wake(events);
    if (zone && unpack_map(alert, zone, &map, &status)) {
        pack_numbered(&packer, &map.via.map, number);
        if (!packer.failed && loop_socket_send(&events->socket, model, true))
            loop_socket_send(&events->socket, packer_span(&packer), false);
    }
    on_wake(events);
    packer_free(&packer);
    msgpack_zone_free(zone);
}

void events_open(struct events *events, uv_loop_t *loop, void *context, struct engine *engine)
{
    loop_socket_open(&events->socket, loop, context, ZMQ_XPUB, on_wake, events);
    loop_socket_set(&events->socket, ZMQ_XPUB_VERBOSE, true);
    loop_socket_limit(&events->socket, QUEUED_ALERTS, QUEUED_ALERTS, SUBSCRIPTION_BYTES);
    engine_on_alert(engine, publish, events);
}

void events_close(struct events *events)
{
    loop_socket_close(&events->socket);
    uint64_t *count;
    for (size_t at = 0; (count = registry_next(&events->published, &at));)
        free(count);
    registry_free(&events->published);
}
