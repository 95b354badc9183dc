// A connection: the request being built, and what it holds in each model.
#include "client/lib/client.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/random.h>

#include "client/lib/engine_library.h"
#include "client/lib/numbering.h"
#include "client/lib/request_queue.h"
#include "client/lib/socket.h"
#include "proto/codec/unpack.h"
#include "proto/table/ops.h"

enum {
    DEFAULT_TIMEOUT_MS = 60000,
    DEFAULT_WINDOW = 32,
    MAX_WINDOW = 1000,
    RELEASE_TIMEOUT_MS = 1000
};
enum { LIBRARY_FIELDS_BYTES = MAX_NAME_BYTES + 64 }; // room for `id`, `producer` and `seq`

struct nextsym {
    struct request_queue queue;
    char name[sizeof "client-" + 32];
    struct producer *producers; // newest first
    void *by_model;             // a tree of the newest for each model
    unsigned producers_made;
    struct packer request;
    struct map fields;
    enum op op;              // of the request; OP_COUNT if it is not known
    const char *fault;       // what is wrong with it, if anything
    bool own_stream;         // the request uses the connection's own stream
    struct exchange *latest; // whose reply the caller is reading
    struct status status;
};

nextsym *client_new(struct transport *transport)
{
    uint64_t random[2];
    nextsym *client = transport ? calloc(1, sizeof *client) : NULL;
    if (!client || getrandom(random, sizeof random, 0) != sizeof random) {
        if (transport)
            transport->close(transport, &(struct status){0});
        free(client);
        return NULL;
    }
    snprintf(client->name, sizeof client->name, "client-%016" PRIx64 "%016" PRIx64, random[0],
             random[1]);
    client->queue = (struct request_queue){.transport = transport,
                                           .owner = client->name,
                                           .timeout = DEFAULT_TIMEOUT_MS,
                                           .window = DEFAULT_WINDOW};
    TAILQ_INIT(&client->queue.exchanges);
    client->fields.packer = &client->request;
    client->request.failed = true; // until one is begun
    return client;
}

nextsym *nextsym_open(const char *endpoint)
{
    endpoint = endpoint ? endpoint : secure_getenv("NEXTSYM_ENDPOINT");
    if (!endpoint || !span_starts_with(span_of(endpoint), span_of(EMBEDDED_SCHEME)))
        return client_new(socket_transport_new(endpoint, false));
    nextsym *client = client_new(engine_library_open(endpoint + strlen(EMBEDDED_SCHEME)));
    if (client)
        nextsym_set_timeout(client, -1); // an engine that is slow to reply is still working
    return client;
}

void nextsym_set_timeout(nextsym *client, int milliseconds)
{
    client->queue.timeout = milliseconds;
}

void nextsym_set_window(nextsym *client, int requests)
{
    client->queue.window = (size_t)MIN(MAX(requests, 1), MAX_WINDOW);
}

bool nextsym_set_keys(nextsym *client, const char *secret_file, const char *server_file)
{
    struct transport *transport = client->queue.transport;
    if (!transport->set_keys)
        return FAIL(&client->status, BAD_REQUEST, "keys are for tcp endpoints, and %s is none",
                    transport->name);
    return transport->set_keys(transport, secret_file, server_file, &client->status);
}

const char *nextsym_error(const nextsym *client)
{
    return client->status.message;
}

const char *nextsym_error_code(const nextsym *client)
{
    return status_code_name(client->status.code);
}

const struct status *client_status(const nextsym *client)
{
    return &client->status;
}

const char *client_name(const nextsym *client)
{
    return client->name;
}

struct map *client_request(nextsym *client)
{
    return &client->fields;
}

void client_spoil(nextsym *client, const char *fault)
{
    client->fault = fault;
}

struct packer *client_field(nextsym *client, const char *field)
{
    if (strcmp(field, "id") == 0)
        client_spoil(client, "the library sets `id` itself");
    return map_key(&client->fields, field);
}

bool client_resent(const nextsym *client)
{
    return client->latest && client->latest->resent;
}

void nextsym_begin(nextsym *client, const char *op, const char *model)
{
    packer_free(&client->request);
    client->fields = map_begin(&client->request);
    client->op = op ? op_find(span_of(op)) : OP_COUNT;
    client->fault = NULL;
    client->own_stream = false;
    nextsym_put_string(client, "op", op);
    nextsym_put_string(client, "model", model);
}

void nextsym_put_own_stream(nextsym *client)
{
    nextsym_put_string(client, "stream", client->name);
    client->own_stream = true;
}

static int compare_models(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void copy_model(char copy[MAX_NAME_BYTES + 1], struct span model)
{
    *(char *)mempcpy(copy, model.data, MIN(model.size, MAX_NAME_BYTES)) = '\0';
}

static struct producer *add_producer(nextsym *client, struct span model)
{
    struct producer *producer = calloc(1, sizeof *producer), **node = NULL;
    if (producer) {
        copy_model(producer->model, model);
        node = (struct producer **)tsearch(producer->model, &client->by_model, compare_models);
    }
    if (!node) {
        status_set(&client->status, STATUS_NO_MEMORY, "the client has no memory for a request");
        free(producer);
        return NULL;
    }
    snprintf(producer->name, sizeof producer->name, "%s/%u", client->name,
             ++client->producers_made);
    producer->next = client->producers;
    return client->producers = *node = producer;
}

static struct producer *find_producer(const nextsym *client, struct span model)
{
    char key[MAX_NAME_BYTES + 1];
    copy_model(key, model);
    struct producer **node = (struct producer **)tfind(key, &client->by_model, compare_models);
    return node ? *node : NULL;
}

// A stale producer of our own is replaced, since nothing is known of where it stands.
static struct producer *usable_producer(nextsym *client, struct span model)
{
    struct producer *producer = find_producer(client, model);
    if (!producer || (producer->stale && !producer->lasting))
        return add_producer(client, model);
    if (!producer->stale)
        return producer;
    status_set(&client->status, STATUS_OUT_OF_ORDER,
               "requests of the producer \"%s\" were given up; resume it first", producer->name);
    return NULL;
}

// One field of the request, which is nil if it is absent. The rest, which may be long, stays
// packed.
static msgpack_object peek(const nextsym *client, const char *field, msgpack_zone *zone)
{
    msgpack_object value;
    return unpack_field(packer_span(&client->request), field, zone, &value)
               ? value
               : (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

// Finds the producer that is to number the request, if any.
static bool find_numbering(nextsym *client, msgpack_zone *zone, struct exchange *exchange)
{
    struct span model;
    msgpack_object name = peek(client, "model", zone), learn = peek(client, "learn", zone);
    bool numbered = peek(client, "producer", zone).type == MSGPACK_OBJECT_NIL &&
                    (learn.type == MSGPACK_OBJECT_NIL || nextsym_bool(object_value(&learn)));
    if (!object_span(&name, &model) || (!numbered && !client->own_stream))
        return true;
    struct producer *producer = usable_producer(client, model);
    if (!producer)
        return false;
    producer->streaming |= client->own_stream;
    producer->numbered |= numbered;
    exchange->producer = numbered ? producer : NULL;
    return true;
}

// For the requests that must not be applied twice.
static bool prepare_resending(nextsym *client, struct exchange *exchange)
{
    enum op op = client->op;
    msgpack_zone zone;
    if (op != OP_observe && op != OP_merge && op != OP_import && op != OP_fit && op != OP_drop)
        return true;
    if (!msgpack_zone_init(&zone, 1000))
        return FAIL(&client->status, NO_MEMORY, "the client has no memory for a request");
    exchange->drops = op == OP_drop && peek(client, "missing_ok", &zone).type == MSGPACK_OBJECT_NIL;
    bool ok = op == OP_drop || find_numbering(client, &zone, exchange);
    msgpack_zone_destroy(&zone);
    return ok;
}

static bool check_request(nextsym *client)
{
    bool large = client->op < OP_COUNT && op_specs[client->op].large;
    size_t most = large ? MAX_TRANSFER_BYTES : MAX_REQUEST_BYTES;
    if (client->request.failed)
        return FAIL(&client->status, NO_MEMORY, "no request was begun, or memory ran out");
    if (client->fault)
        return FAIL(&client->status, BAD_REQUEST, "%s", client->fault);
    return client->request.buffer.size <= most - LIBRARY_FIELDS_BYTES ||
           FAIL(&client->status, TOO_LARGE,
                "the request is over %zu MiB; send its input in pieces, on a stream", most >> 20);
}

static struct exchange *submit(nextsym *client)
{
    struct exchange *exchange = exchange_new();
    client->request.failed |= !exchange;
    if (!check_request(client) || !exchange || !prepare_resending(client, exchange)) {
        free(exchange);
        return NULL;
    }
    exchange->query = client->op < OP_COUNT && op_specs[client->op].query;
    exchange->request = client->request;
    exchange->fields = client->fields;
    exchange->fields.packer = &exchange->request;
    exchange->fields_size = exchange->request.buffer.size;
    client->request = (struct packer){.failed = true};
    request_queue_add(&client->queue, exchange);
    return exchange;
}

static const nextsym_value *collect(nextsym *client, struct exchange *exchange)
{
    request_queue_remove(&client->queue, exchange);
    exchange_free(client->latest);
    client->latest = exchange;
    if (exchange->status.code == STATUS_OK)
        return object_value(&exchange->reply->map);
    client->status = exchange->status;
    return NULL;
}

bool nextsym_send(nextsym *client)
{
    return submit(client);
}

const nextsym_value *nextsym_call(nextsym *client)
{
    struct exchange *exchange = submit(client);
    return exchange ? collect(client, exchange) : NULL;
}

const nextsym_value *nextsym_receive(nextsym *client)
{
    if (nextsym_pending(client))
        return collect(client, TAILQ_FIRST(&client->queue.exchanges));
    status_set(&client->status, STATUS_BAD_REQUEST, "no request awaits its reply; send one first");
    return NULL;
}

size_t nextsym_pending(const nextsym *client)
{
    return client->queue.count;
}

bool nextsym_wait(nextsym *client, int fd, int milliseconds)
{
    return request_queue_wait(&client->queue, TAILQ_FIRST(&client->queue.exchanges), fd,
                              milliseconds);
}

void nextsym_cancel(nextsym *client)
{
    struct request_queue *queue = &client->queue;
    request_queue_abandon(queue, &(struct status){.code = STATUS_UNAVAILABLE});
    for (struct exchange *next, *item = TAILQ_FIRST(&queue->exchanges); item; item = next) {
        next = TAILQ_NEXT(item, link);
        request_queue_remove(queue, item);
        exchange_free(item);
    }
}

const nextsym_value *nextsym_resume(nextsym *client, const char *model, const char *producer)
{
    if (nextsym_pending(client)) {
        status_set(&client->status, STATUS_BAD_REQUEST, "receive or cancel what is pending first");
        return NULL;
    }
    nextsym_begin(client, "producer", model);
    nextsym_put_string(client, "producer", producer);
    const nextsym_value *reply = nextsym_call(client);
    if (!reply)
        return NULL;
    struct producer *own = find_producer(client, span_of(model));
    if (!own || !own->lasting)
        own = add_producer(client, span_of(model));
    if (!own)
        return NULL;
    snprintf(own->name, sizeof own->name, "%s", producer);
    own->seq = nextsym_int(nextsym_get(reply, "seq"));
    own->lasting = true;
    own->stale = false;
    return reply;
}

static bool send_release(nextsym *client, const struct producer *producer)
{
    nextsym_begin(client, "release", producer->model);
    nextsym_put_string(client, "stream", producer->streaming ? client->name : NULL);
    nextsym_put_string(client, "producer", producer_is_temporary(producer) ? producer->name : NULL);
    return nextsym_send(client);
}

// Producers get only a short timeout: one that is not released just expires, whereas a stream may
// hold text that is not yet learned.
static bool release_all(nextsym *client, bool streaming)
{
    bool ok = true;
    if (!streaming || client->status.code == STATUS_UNAVAILABLE)
        nextsym_set_timeout(client, RELEASE_TIMEOUT_MS);
    nextsym_set_window(client, MAX_WINDOW); // so that they share a sync
    for (const struct producer *producer = client->producers; producer; producer = producer->next)
        if (streaming ? producer->streaming
                      : !producer->streaming && producer_is_temporary(producer))
            ok &= send_release(client, producer);
    while (nextsym_pending(client))
        ok &= nextsym_receive(client) || client->status.code == STATUS_NOT_FOUND;
    return ok;
}

static void free_producers(nextsym *client)
{
    for (struct producer *next, *producer = client->producers; producer; producer = next) {
        next = producer->next;
        tdelete(producer->model, &client->by_model, compare_models);
        free(producer);
    }
}

bool client_close(nextsym *client, struct status *status)
{
    if (!client)
        return true;
    bool ok = true;
    while (nextsym_pending(client))
        ok &= nextsym_receive(client) != NULL;
    ok &= !client->queue.reached || release_all(client, true);
    *status = client->status;
    if (client->queue.reached)
        release_all(client, false);
    free_producers(client);
    ok &= client->queue.transport->close(client->queue.transport, status);
    exchange_free(client->latest);
    packer_free(&client->request);
    free(client);
    return ok;
}

bool nextsym_close(nextsym *client)
{
    struct status status;
    return client_close(client, &status);
}
