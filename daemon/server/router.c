#include "daemon/server/router.h"

#include "common/base/bounds.h"

enum {
    // ZeroMQ's queues cost their length times the largest message, for each peer.
    INCOMING_MESSAGES = 32,
    OUTGOING_MESSAGES = 256,
    // Past this ZeroMQ cuts the peer off without a word; up to it the answer is `too_large`.
    FRAME_BYTES = 8 * MAX_REQUEST_BYTES,
    BATCH = 256,
    // The socket cannot slow one peer alone. So a sender who runs ahead is slowed by reading
    // nobody, but only for this long.
    PATIENCE_MS = 200,
};

// These only wake the loop, whose next turn does the work.
static void on_returned(uv_async_t *async)
{
    (void)async;
}

static void on_timer(uv_timer_t *timer)
{
    (void)timer;
}

void router_open(struct router *router, uv_loop_t *loop, void *context, struct keeper *keeper,
                 struct counters *counters)
{
    *router = (struct router){.commons = {.keeper = keeper, .counters = counters}};
    struct port *port = &router->commons.port;
    port_open(port, loop, context, ZMQ_ROUTER, NULL, NULL);
    port_set(port, ZMQ_ROUTER_MANDATORY, true);
    port_limit(port, INCOMING_MESSAGES, OUTGOING_MESSAGES, FRAME_BYTES);
    uv_async_init(loop, &router->commons.returned, on_returned);
    uv_timer_init(loop, &router->timer);
}

static struct peer *find_peer(struct router *router, struct span name)
{
    struct peer *peer = registry_find(&router->peers, name);
    if (!peer) {
        peer = peer_new(&router->commons, name);
        registry_add(&router->peers, name, peer);
    }
    return peer;
}

static bool may_read(const struct router *router)
{
    return !router->crowding && !router->stopping;
}

// After a sleep there is mostly one request, and asking for a second would only delay its reply.
void router_read(struct router *router)
{
    struct arrival arrival;
    for (int left = router->readable ? BATCH : 1;
         left && may_read(router) && arrival_receive(&arrival, &router->commons.port); left--) {
        struct peer *peer = find_peer(router, message_span(&arrival.sender));
        peer_receive(peer, &arrival);
        arrival_close(&arrival);
        if (peer_crowding(peer)) {
            router->crowding = peer;
            router->crowded_at = uv_now(router->timer.loop);
        }
    }
}

static void tend_crowding(struct router *router)
{
    if (uv_now(router->timer.loop) - router->crowded_at >= PATIENCE_MS)
        peer_give_up(router->crowding);
    if (!peer_crowding(router->crowding))
        router->crowding = NULL;
}

// Returns whether any has replies that the socket would not take.
static bool tend_peers(struct router *router)
{
    bool stalled = false;
    struct peer *peer;
    for (size_t at = 0; (peer = registry_next(&router->peers, &at));) {
        stalled = peer_retry(peer) || stalled;
        if (peer_idle(peer) && peer != router->crowding) {
            registry_remove(&router->peers, (uint32_t)at - 1);
            peer_free(peer);
        }
    }
    // The gaps left by a past crowd would be walked on every turn.
    if (router->peers.objects.count > BATCH && !registry_count(&router->peers))
        registry_free(&router->peers);
    return stalled;
}

// The news that a peer has room again may be swallowed by the last call here, hence the timer.
bool router_tend(struct router *router)
{
    if (router->crowding)
        tend_crowding(router);
    bool stalled = tend_peers(router);
    if ((stalled || router->crowding) && !uv_is_active((uv_handle_t *)&router->timer))
        uv_timer_start(&router->timer, on_timer, PATIENCE_MS, 0);
    router->readable = port_readable(&router->commons.port);
    return router->readable && may_read(router);
}

void router_stop(struct router *router)
{
    router->stopping = true;
    struct peer *peer;
    for (size_t at = 0; (peer = registry_next(&router->peers, &at));)
        peer_withdraw(peer);
}

void router_free(struct router *router)
{
    struct peer *peer;
    for (size_t at = 0; (peer = registry_next(&router->peers, &at));)
        peer_free(peer);
    registry_free(&router->peers);
}
