#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <zmq.h>

#include "client/cli/commands/shared/delivery.h"
#include "client/lib/curve.h"
#include "common/base/vocab.h"
#include "proto/codec/endpoint.h"
#include "proto/codec/unpack.h"

enum { HANDSHAKE_MILLISECONDS = 3000, QUEUED_ALERTS = 100000 };

// A subscriber sends nothing else, so without heartbeats it would never notice a dead daemon.
enum { HEARTBEAT_MILLISECONDS = 2000, HEARTBEAT_TIMEOUT_MILLISECONDS = 8000 };

struct subscription {
    char endpoint[PATH_MAX];
    void *context, *socket, *monitor;
    bool connected;
    struct vocab *models;
    ARRAY(int64_t) latest; // the `number` of each one's last alert
};

// `events`, beside the socket to which the other commands would send their requests.
static bool find_usual_endpoint(struct cli *cli, char *endpoint)
{
    char own[PATH_MAX];
    const char *requests =
        option_flag(&cli->options, "system") ? SYSTEM_ENDPOINT : getenv("NEXTSYM_ENDPOINT");
    if (!requests || !requests[0]) {
        if (!endpoint_of_user(own, &cli->status))
            return false;
        requests = own;
    }
    const char *path = endpoint_path(requests);
    if (!path)
        return CLI_FAIL(cli, "$NEXTSYM_ENDPOINT is for requests; name the daemon's --events");
    const char *slash = strrchr(path, '/');
    snprintf(endpoint, PATH_MAX, "ipc://%.*sevents", slash ? (int)(slash + 1 - path) : 0, path);
    return true;
}

static bool find_endpoint(struct cli *cli, char *endpoint)
{
    const struct options *options = &cli->options;
    if (options->operand_count + option_flag(options, "system") > 1)
        return CLI_FAIL(cli, "give one endpoint, or --system");
    if (options->operand_count)
        snprintf(endpoint, PATH_MAX, "%s", options->operands[0]);
    else if (!find_usual_endpoint(cli, endpoint))
        return false;
    if (!endpoint_check(endpoint, &cli->status))
        return false;
    if (!endpoint_path(endpoint) || access(endpoint_path(endpoint), W_OK) == 0)
        return true;
    const char *advice =
        errno == EACCES ? "join the group that owns it"
                        : "start nextsymd with --events there, or name the endpoint that it has";
    return CLI_FAIL(cli, "cannot subscribe to %s: %s; %s", endpoint, strerror(errno), advice);
}

static bool prepare_socket(struct cli *cli, const char *endpoint, void *socket)
{
    const char *own = option_text(&cli->options, "certificate");
    const char *server = option_text(&cli->options, "server-key");
    struct client_keys keys = {0};
    if (!endpoint_path(endpoint) && !client_keys_read(&keys, own, server, &cli->status))
        return false;
    client_socket_set(socket, ZMQ_RCVHWM, QUEUED_ALERTS);
    client_socket_set(socket, ZMQ_HEARTBEAT_IVL, HEARTBEAT_MILLISECONDS);
    client_socket_set(socket, ZMQ_HEARTBEAT_TIMEOUT, HEARTBEAT_TIMEOUT_MILLISECONDS);
    client_socket_set(socket, ZMQ_HANDSHAKE_IVL, HEARTBEAT_TIMEOUT_MILLISECONDS);
    client_socket_set(socket, ZMQ_CONNECT_TIMEOUT, HEARTBEAT_TIMEOUT_MILLISECONDS);
    return client_socket_prepare(socket, endpoint, &keys, &cli->status);
}

// 0 if none comes in time. Its second frame is the endpoint.
static uint16_t next_event(void *monitor)
{
    uint16_t event = 0;
    if (zmq_recv(monitor, &event, sizeof event, 0) >= 0)
        zmq_recv(monitor, NULL, 0, 0);
    return event;
}

// Whether the first handshake succeeds. Without this, a wrong address would just be silent.
static bool connects(struct subscription *subscription)
{
    const char *address = "inproc://events";
    int events = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                 ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_DISCONNECTED;
    void *monitor = subscription->monitor;
    subscription->connected = zmq_socket_monitor(subscription->socket, address, events) == 0 &&
                              client_socket_set(monitor, ZMQ_RCVTIMEO, HANDSHAKE_MILLISECONDS) &&
                              client_socket_set(monitor, ZMQ_RCVHWM, 0) &&
                              zmq_connect(monitor, address) == 0 &&
                              zmq_connect(subscription->socket, subscription->endpoint) == 0 &&
                              next_event(monitor) == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
    return subscription->connected;
}

// After a refusal ZeroMQ does not connect again.
static bool take_event(struct cli *cli, struct subscription *subscription)
{
    uint16_t event = next_event(subscription->monitor);
    bool connected = event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH || event == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL)
        return CLI_FAIL(cli, "the daemon at %s now refuses this client; check the keys",
                        subscription->endpoint);
    if (connected != subscription->connected)
        output_note(cli->out, connected ? "subscribed to %s again" : "lost %s; trying again",
                    subscription->endpoint);
    subscription->connected = connected;
    return true;
}

static bool subscribe(struct cli *cli, struct subscription *subscription)
{
    const char *model = option_text(&cli->options, "model"), *endpoint = subscription->endpoint;
    void *socket = subscription->socket;
    if (!prepare_socket(cli, endpoint, socket))
        return false;
    zmq_setsockopt(socket, ZMQ_SUBSCRIBE, model ? model : "", model ? strlen(model) : 0);
    if (!connects(subscription))
        return CLI_FAIL(cli,
                        "no daemon publishes alerts to this client at %s; check its --events%s",
                        endpoint, endpoint_path(endpoint) ? "" : ", and the keys");
    output_note(cli->out, "subscribed to %s", endpoint);
    return true;
}

static void note_gap(struct cli *cli, struct subscription *subscription, struct span model,
                     int64_t number)
{
    size_t index = vocab_add(subscription->models, model);
    ARRAY_EXTEND(subscription->latest, index + 1);
    int64_t *latest = &subscription->latest.items[index];
    if (*latest && number > *latest + 1)
        output_note(cli->out, "missed %" PRId64 " of the alerts of %.*s", number - *latest - 1,
                    SPAN_ARGS(model));
    *latest = number;
}

// The frame is left with a byte to spare, which `nextsym_text` needs.
static bool receive(void *socket, byte_array *frame, bool *more)
{
    zmq_msg_t message;
    zmq_msg_init(&message);
    int size;
    while ((size = zmq_msg_recv(&message, socket, 0)) < 0 && errno == EINTR)
        continue;
    frame->count = 0;
    bytes_append(frame, (struct span){zmq_msg_data(&message), zmq_msg_size(&message)});
    ARRAY_RESERVE(*frame, 1);
    frame->items[frame->count] = '\0';
    *more = zmq_msg_more(&message);
    zmq_msg_close(&message);
    return size >= 0;
}

static bool print_alert(struct cli *cli, struct subscription *subscription, const byte_array *model,
                        struct span frame)
{
    const char *wanted = option_text(&cli->options, "model");
    if (wanted && strcmp(wanted, model->items) != 0) // ZeroMQ matches a prefix
        return true;
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object map;
    bool ok = zone && unpack_map(frame, zone, &map, &cli->status);
    if (ok) {
        const nextsym_value *alert = object_value(&map);
        note_gap(cli, subscription, bytes_span(model), nextsym_int(nextsym_get(alert, "number")));
        alert_deliver(
            cli, alert,
            (struct origin){"model", model->items, nextsym_int(nextsym_get(alert, "line"))});
        output_flush(cli->out);
    }
    msgpack_zone_free(zone);
    return ok;
}

static bool take_alert(struct cli *cli, struct subscription *subscription)
{
    byte_array model = {0}, alert = {0};
    bool more = false;
    bool ok = (receive(subscription->socket, &model, &more) && more &&
               receive(subscription->socket, &alert, &more) && !more &&
               print_alert(cli, subscription, &model, bytes_span(&alert))) ||
              CLI_FAIL(cli, "%s sends something other than alerts", subscription->endpoint);
    ARRAY_FREE(model);
    ARRAY_FREE(alert);
    return ok;
}

static bool print_alerts(struct cli *cli, struct subscription *subscription)
{
    bool ok = true;
    while (ok && !output_closed(cli->out)) {
        zmq_pollitem_t items[] = {{subscription->socket, -1, ZMQ_POLLIN, 0},
                                  {subscription->monitor, -1, ZMQ_POLLIN, 0}};
        if (zmq_poll(items, COUNT_OF(items), -1) > 0)
            ok = (items[0].revents ? take_alert : take_event)(cli, subscription);
    }
    return ok;
}

static bool run(struct cli *cli)
{
    struct subscription subscription = {0};
    if (!delivery_check(cli) || !find_endpoint(cli, subscription.endpoint))
        return false;
    subscription.context = zmq_ctx_new();
    subscription.socket = zmq_socket(subscription.context, ZMQ_SUB);
    subscription.monitor = zmq_socket(subscription.context, ZMQ_PAIR);
    subscription.models = vocab_new();
    bool ok = subscribe(cli, &subscription) && print_alerts(cli, &subscription);
    zmq_socket_monitor(subscription.socket, NULL, 0);
    zmq_close(subscription.monitor);
    zmq_close(subscription.socket);
    zmq_ctx_term(subscription.context);
    vocab_free(subscription.models);
    ARRAY_FREE(subscription.latest);
    return ok;
}

const struct command command_subscribe = {
    .name = "subscribe",
    .operands = "[ENDPOINT]",
    .summary = "Print every model's alerts as the daemon publishes them.",
    .details =
        "ENDPOINT is the daemon's --events; by default, `events` beside its ipc socket. "
        "The rows are those of `watch`, after the model's name. It carries on when the "
        "daemon is restarted, and says so if it has missed alerts; `alerts --follow` misses none.",
    .example = "nextsym subscribe --system -m journal\n"
               "nextsym subscribe --json ipc:///tmp/events | jq .text",
    .reach = REACH_NOTHING,
    .options =
        OPTIONS(OWN_OPTION("model", NAME, .letter = 'm', .value = "MODEL",
                           .help = "Only this model's alerts."),
                DELIVERY_OPTIONS,
                REAL_OPTION("timeout", 0.001, 1e6, "Seconds that --exec may take. Default: 60."),
                FLAG_OPTION("system", "Subscribe to the system's daemon."), CERTIFICATE_OPTION,
                SERVER_KEY_OPTION, FLAG_OPTION("json", "Print JSON Lines.")),
    .run = run,
};
