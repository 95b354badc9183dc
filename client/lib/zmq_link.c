#include "client/lib/zmq_link.h"

#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zmq.h>

#include "client/lib/curve.h"
#include "client/lib/link_loss.h"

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

static enum transport_event take_event(struct link *link, struct status *status)
{
    uint16_t event = 0;
    zmq_recv(link->monitor, &event, sizeof event, ZMQ_DONTWAIT);
    disconnect(link);
    if (!(event & REFUSALS))
        return link_explain_loss(link->endpoint, status);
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

// The daemon gives up the queries of a client that has gone.
static void link_abandon(struct transport *transport, bool in_order)
{
    if (!in_order)
        disconnect((struct link *)transport);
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

static bool link_set_keys(struct transport *transport, const char *secret_file,
                          const char *server_file, struct status *status)
{
    return client_keys_read(&((struct link *)transport)->keys, secret_file, server_file, status);
}

struct transport *zmq_link_new(const char *endpoint, const struct status *failure, bool until_exit)
{
    struct link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    link->transport = (struct transport){link_send,
                                         link_receive,
                                         link_close,
                                         .name = link->endpoint,
                                         .set_keys = link_set_keys,
                                         .abandon = link_abandon};
    link->until_exit = until_exit;
    link->failure = *failure;
    zmq_msg_init(&link->message);
    snprintf(link->endpoint, sizeof link->endpoint, "%s", endpoint);
    return &link->transport;
}
