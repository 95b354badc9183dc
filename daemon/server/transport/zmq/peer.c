#include "daemon/server/transport/zmq/peer.h"

#include "proto/codec/pack.h"

enum {
    CALL_BYTES = 256,   // counted for each reply in the backlog
    LARGE_BYTES = 4096, // ZeroMQ's own queue bounds smaller replies well enough by their number
};

// A large reply counts as unsent until ZeroMQ frees it, on its own thread.
struct large_reply {
    struct peer *_Atomic peer; // set last and read first, which orders the two threads
    struct packer bytes;
};

static void large_reply_free(void *bytes, void *hint)
{
    (void)bytes;
    struct large_reply *large = hint;
    struct peer *peer = large->peer;
    struct peers *peers = peer->peers;
    session_drop_unsent(&peer->session, large->bytes.buffer.size);
    uv_async_send(&peers->reply_freed);
    packer_free(&large->bytes);
    free(large);
}

static void set_reply(struct peer *peer, zmq_msg_t *message, struct packer *packer)
{
    struct span reply = packer_span(packer);
    zmq_msg_close(message);
    if (reply.size < LARGE_BYTES) {
        if (zmq_msg_init_size(message, reply.size) != 0)
            abort();
        memcpy(zmq_msg_data(message), reply.data, reply.size);
    } else {
        struct large_reply *large = NEW(struct large_reply);
        large->bytes = *packer;
        *packer = (struct packer){0};
        session_add_unsent(&peer->session, reply.size);
        large->peer = peer;
        if (zmq_msg_init_data(message, large->bytes.buffer.data, reply.size, large_reply_free,
                              large) != 0)
            abort();
    }
}

static size_t backlog_bytes(const struct zmq_call *call)
{
    size_t size = zmq_msg_size(&call->message);
    return CALL_BYTES + (size < LARGE_BYTES ? size : 0);
}

static void send_backlog(struct peer *peer)
{
    for (struct zmq_call *call; (call = STAILQ_FIRST(&peer->backlog));) {
        size_t size = backlog_bytes(call);
        enum delivery delivery =
            zmq_call_send(call, &peer->peers->socket, (struct span){peer->name, peer->name_size});
        if (delivery == DELIVERY_FULL)
            return;
        // The requests of a client that has disconnected still run, unless it had stopped reading
        // replies.
        if (delivery == DELIVERY_GONE && peer->stopped_reading)
            session_withdraw(&peer->session);
        STAILQ_REMOVE_HEAD(&peer->backlog, link);
        session_drop_unsent(&peer->session, size);
        zmq_call_free(call);
    }
}

static void send_reply(struct call *base, struct packer *reply)
{
    struct zmq_call *call = (struct zmq_call *)base;
    struct peer *peer = (struct peer *)base->session;
    bool stalled = !STAILQ_EMPTY(&peer->backlog);
    set_reply(peer, &call->message, reply);
    session_add_unsent(&peer->session, backlog_bytes(call));
    STAILQ_INSERT_TAIL(&peer->backlog, call, link);
    peer->stopped_reading = session_is_backed_up(&peer->session) ||
                            (peer->stopped_reading && peer->session.request_bytes);
    if (!stalled)
        send_backlog(peer);
}

static void discard(struct call *call)
{
    zmq_call_free((struct zmq_call *)call);
}

struct peer *peer_new(struct peers *peers, struct span name)
{
    static const struct session_ops ops = {send_reply, discard};
    struct peer *peer = mem_resize(NULL, 1, sizeof *peer + name.size);
    *peer = (struct peer){.peers = peers, .name_size = name.size};
    memcpy(peer->name, name.data, name.size);
    session_init(&peer->session, peers->sessions, &ops);
    STAILQ_INIT(&peer->backlog);
    return peer;
}

void peer_free(struct peer *peer)
{
    for (struct zmq_call *call; (call = STAILQ_FIRST(&peer->backlog));) {
        STAILQ_REMOVE_HEAD(&peer->backlog, link);
        zmq_call_free(call);
    }
    free(peer);
}

static void refuse(struct peer *peer, struct incoming *incoming)
{
    struct status status;
    if (incoming->malformed)
        status_set(&status, STATUS_BAD_REQUEST, "a request is one frame, holding one msgpack map");
    else
        status_set(&status, STATUS_NO_MEMORY,
                   "too many requests are waiting: read replies before sending more, and send this "
                   "one again");
    session_refuse(&peer->session, &zmq_call_new(incoming)->call, &status);
}

// A ROUTER cannot stop reading from one client alone, so what does not fit is refused.
void peer_receive(struct peer *peer, struct incoming *incoming)
{
    struct session *session = &peer->session;
    // A client that names itself can come back on another connection.
    session->queue.abandoned = false;
    peer->connection = zmq_msg_get(&incoming->body, ZMQ_SRCFD);
    if (!incoming->malformed && session_has_room(session, zmq_msg_size(&incoming->body)))
        session_submit(session, &zmq_call_new(incoming)->call);
    else if (session_is_backed_up(session))
        session->shared->counters->dropped_requests++;
    else
        refuse(peer, incoming);
}

bool peer_retry(struct peer *peer)
{
    send_backlog(peer);
    session_pace(&peer->session);
    return !STAILQ_EMPTY(&peer->backlog);
}
