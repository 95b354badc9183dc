#include "daemon/server/transport/zmq/router.h"

#include "common/base/bounds.h"

enum {
    // ZeroMQ's queues cost their length times the largest message, for each peer.
    INCOMING_MESSAGES = 32,
    OUTGOING_MESSAGES = 256,
    // Past this ZeroMQ cuts the peer off without a word; up to it the answer is `too_large`.
    FRAME_BYTES = 8 * MAX_REQUEST_BYTES,
    READS_PER_TURN = 256,
    RETRY_MS = 200,
};

// These only wake the loop, whose next turn does the work.
static void on_reply_freed(uv_async_t *async)
{
    (void)async;
}

static void on_timer(uv_timer_t *timer)
{
    (void)timer;
}

static void on_wake(void *router)
{
    ((struct router *)router)->woken = true;
}

void router_open(struct router *router, uv_loop_t *loop, void *context, struct sessions *sessions)
{
    *router = (struct router){.shared = {.sessions = sessions}, .woken = true};
    struct loop_socket *socket = &router->shared.socket;
    loop_socket_open(socket, loop, context, ZMQ_ROUTER, on_wake, router);
    loop_socket_set(socket, ZMQ_ROUTER_MANDATORY, true);
    loop_socket_limit(socket, INCOMING_MESSAGES, OUTGOING_MESSAGES, FRAME_BYTES);
    uv_async_init(loop, &router->shared.reply_freed, on_reply_freed);
    uv_timer_init(loop, &router->timer);
    connection_monitor_open(&router->monitor, loop, context, socket, sessions->counters);
}

static struct peer *find_peer(struct router *router, struct span name)
{
    struct peer *peer = registry_find(&router->peers, name);
    if (!peer) {
        peer = peer_new(&router->shared, name);
        registry_add(&router->peers, name, peer);
    }
    return peer;
}

// After a sleep there is mostly one request, and asking for a second would only delay its reply.
void router_read(struct router *router)
{
    struct incoming incoming;
    if (!router->woken && !router->readable)
        return;
    for (int left = router->readable ? READS_PER_TURN : 1;
         left && !router->stopping && incoming_receive(&incoming, &router->shared.socket); left--) {
        struct peer *peer = find_peer(router, message_span(&incoming.sender));
        peer_receive(peer, &incoming);
        incoming_close(&incoming);
    }
}

// Returns whether any has replies that the socket would not take.
static bool retry_peers(struct router *router)
{
    bool stalled = false;
    struct peer *peer;
    for (size_t at = 0; (peer = registry_next(&router->peers, &at));) {
        stalled = peer_retry(peer) || stalled;
        if (session_idle(&peer->session)) {
            registry_remove(&router->peers, (uint32_t)at - 1);
            peer_free(peer);
        } else if (connection_is_closed(&router->monitor, peer->connection)) {
            job_queue_abandon(&peer->session.queue);
        }
    }
    // After many peers have left, their empty slots would still be scanned on every turn.
    if (router->peers.objects.count > READS_PER_TURN && !registry_count(&router->peers))
        registry_free(&router->peers);
    return stalled;
}

// The last call here may consume the edge that says a peer has room again, so a timer retries too.
bool router_end_turn(struct router *router)
{
    // Asking the socket costs a system call, which is needless if nothing has touched it.
    if (!router->woken && !router->readable && !registry_count(&router->peers))
        return false;
    router->woken = false;
    bool stalled = retry_peers(router);
    if (stalled && !uv_is_active((uv_handle_t *)&router->timer))
        uv_timer_start(&router->timer, on_timer, RETRY_MS, 0);
    router->readable = loop_socket_readable(&router->shared.socket);
    return router->readable && !router->stopping;
}

void router_stop(struct router *router)
{
    router->stopping = true;
    struct peer *peer;
    for (size_t at = 0; (peer = registry_next(&router->peers, &at));)
        session_withdraw(&peer->session);
}

void router_free(struct router *router)
{
    struct peer *peer;
    for (size_t at = 0; (peer = registry_next(&router->peers, &at));)
        peer_free(peer);
    registry_free(&router->peers);
}
