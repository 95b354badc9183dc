#include "client/lib/socket.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zmq.h>

#include "client/lib/curve.h"
#include "proto/codec/endpoint.h"

// Left to reconnect by itself, libzmq would send later requests ahead of the ones it lost. With
// reconnection off, it would drop unread replies. So it gets an interval that never comes.
enum { NEVER_MS = 1 << 29 };

enum {
    REFUSALS = ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL,
    LOSSES = ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_DISCONNECTED,
};

struct link {
    struct transport transport;
    char endpoint[PATH_MAX];
    struct client_keys keys;
    void *context, *socket, *monitor;
    unsigned sockets_made;
    bool until_exit;
    zmq_msg_t message;
    struct status failure;
};

static void disconnect(struct link *link)
{
    if (link->socket) {
        zmq_socket_monitor(link->socket, NULL, 0);
        zmq_close(link->socket);
    }
    if (link->monitor)
        zmq_close(link->monitor);
    link->socket = link->monitor = NULL;
}

static bool open_sockets(struct link *link)
{
    char events[32];
    snprintf(events, sizeof events, "inproc://events-%u", ++link->sockets_made);
    if (!link->context)
        link->context = zmq_ctx_new();
    link->socket = zmq_socket(link->context, ZMQ_DEALER);
    link->monitor = zmq_socket(link->context, ZMQ_PAIR);
    // The client's window bounds both queues.
    return link->socket && link->monitor && client_socket_set(link->socket, ZMQ_SNDHWM, 0) &&
           client_socket_set(link->socket, ZMQ_RCVHWM, 0) &&
           client_socket_set(link->socket, ZMQ_RECONNECT_IVL, NEVER_MS) &&
           zmq_socket_monitor(link->socket, events, REFUSALS | LOSSES) == 0 &&
           zmq_connect(link->monitor, events) == 0;
}

static bool connect_link(struct link *link)
{
    if (open_sockets(link) &&
        client_socket_prepare(link->socket, link->endpoint, &link->keys, &link->failure) &&
        zmq_connect(link->socket, link->endpoint) == 0)
        return true;
    if (link->failure.code == STATUS_OK)
        status_set(&link->failure, STATUS_BAD_REQUEST, "cannot connect to %s: %s", link->endpoint,
                   zmq_strerror(errno));
    disconnect(link);
    return false;
}

static void link_send(struct transport *transport, struct span frame)
{
    struct link *link = (struct link *)transport;
    if (link->failure.code != STATUS_OK || (!link->socket && !connect_link(link)))
        return;
    int sent;
    do
        sent = zmq_send(link->socket, frame.data, frame.size, ZMQ_DONTWAIT);
    while (sent < 0 && errno == EINTR);
    if (sent < 0)
        status_set(&link->failure, STATUS_UNAVAILABLE, "cannot send to %s: %s", link->endpoint,
                   zmq_strerror(errno));
}

static enum transport_event explain_loss(const struct link *link, struct status *status)
{
    const char *path = endpoint_path(link->endpoint);
    if (path && access(path, W_OK) != 0 && errno == EACCES) {
        status_set(status, STATUS_UNAVAILABLE,
                   "no permission to use %s; join the group that owns it", link->endpoint);
        return TRANSPORT_FAILED;
    }
    const char *advice = "check that nextsymd listens there, and that the server's key is its own";
    if (strcmp(link->endpoint, SYSTEM_ENDPOINT) == 0)
        advice = "start it with `sudo systemctl start nextsym.socket`";
    else if (path)
        advice = "start one with `nextsymd` or `systemctl --user start nextsym.socket`, or name "
                 "another endpoint with --connect or $NEXTSYM_ENDPOINT";
    status_set(status, STATUS_UNAVAILABLE, "no daemon answers at %s; %s", link->endpoint, advice);
    return TRANSPORT_LOST;
}

static enum transport_event take_event(struct link *link, struct status *status)
{
    uint16_t event = 0;
    zmq_recv(link->monitor, &event, sizeof event, ZMQ_DONTWAIT);
    disconnect(link);
    if (!(event & REFUSALS))
        return explain_loss(link, status);
    status_set(status, STATUS_UNAVAILABLE, "the daemon at %s refused this client; %s",
               link->endpoint,
               event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH
                   ? "add its public certificate to the daemon's --allow"
                   : "keys are for tcp endpoints, and must be the ones that the daemon expects");
    return TRANSPORT_FAILED;
}

static enum transport_event link_receive(struct transport *transport, int fd, int milliseconds,
                                         struct span *frame, struct status *status)
{
    struct link *link = (struct link *)transport;
    zmq_pollitem_t items[] = {{link->socket, -1, ZMQ_POLLIN, 0},
                              {link->monitor, -1, ZMQ_POLLIN, 0},
                              {NULL, fd, ZMQ_POLLIN, 0}};
    if (link->failure.code != STATUS_OK) {
        *status = link->failure;
        return TRANSPORT_FAILED;
    }
    int ready = zmq_poll(items, 3, milliseconds);
    // Replies that came before a loss are taken before it.
    if (link->socket && zmq_msg_recv(&link->message, link->socket, ZMQ_DONTWAIT) >= 0) {
        *frame = (struct span){zmq_msg_data(&link->message), zmq_msg_size(&link->message)};
        return TRANSPORT_REPLY;
    }
    if (ready > 0 && items[1].revents)
        return take_event(link, status);
    return ready == 0 ? TRANSPORT_QUIET : TRANSPORT_WOKEN;
}

static bool link_close(struct transport *transport, struct status *status)
{
    (void)status;
    struct link *link = (struct link *)transport;
    if (!link->until_exit)
        disconnect(link);
    zmq_msg_close(&link->message);
    while (!link->until_exit && link->context && zmq_ctx_term(link->context) != 0 && errno == EINTR)
        continue;
    explicit_bzero(link, sizeof *link);
    free(link);
    return true;
}

struct transport *socket_transport_new(const char *endpoint, bool until_exit)
{
    struct link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    link->transport = (struct transport){link_send, link_receive, link_close, link->endpoint};
    link->until_exit = until_exit;
    zmq_msg_init(&link->message);
    if (!endpoint)
        endpoint = secure_getenv("NEXTSYM_ENDPOINT");
    if (!endpoint || !endpoint[0])
        endpoint_of_user(link->endpoint, &link->failure);
    else if (endpoint_check(endpoint, &link->failure))
        snprintf(link->endpoint, sizeof link->endpoint, "%s", endpoint);
    return &link->transport;
}

bool socket_transport_set_keys(struct transport *transport, const char *secret_file,
                               const char *server_file, struct status *status)
{
    struct link *link = (struct link *)transport;
    return client_keys_read(&link->keys, secret_file, server_file, status);
}
