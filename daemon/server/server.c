#include "daemon/server/server.h"

#include <signal.h>
#include <systemd/sd-daemon.h>

#include "daemon/server/connections.h"
#include "daemon/server/diagnostics.h"
#include "daemon/server/engine_timer.h"
#include "daemon/server/events.h"
#include "daemon/server/listeners.h"
#include "daemon/server/pull.h"
#include "daemon/server/transport/direct/direct.h"
#include "daemon/server/transport/zmq/router.h"
#include "proto/codec/endpoint.h"

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

struct server {
    const struct config *config;
    struct keys *keys;
    char **argv;
    uv_loop_t loop;
    void *context; // ZeroMQ's
    struct engine *engine;
    struct store *store;

    struct scheduler scheduler;
    struct committer committer;
    struct engine_timer engine_timer;

    struct listeners listeners;
    struct authenticator authenticator;
    struct sessions sessions;
    struct router router;
    struct direct direct;
    struct events events;
    ARRAY(struct pull) pulls;

    uv_prepare_t turn;
    uv_idle_t stay_awake;
    uv_timer_t watchdog;
    uv_signal_t signals[COUNT_OF(handled_signals)];
};

// While this handle is active, the loop does not sleep.
static void on_stay_awake(uv_idle_t *idle)
{
    (void)idle;
}

static bool pulls_drained(const struct server *server)
{
    ARRAY_EACH (pull, server->pulls)
        if (!pull_drained(pull))
            return false;
    return true;
}

static void send_replies(struct server *server)
{
    committer_advance(&server->committer);
    sessions_account(&server->sessions);
    direct_flush(&server->direct);
}

// Quick requests are answered before the next slice of a long one.
static void on_turn(uv_prepare_t *prepare)
{
    struct server *server = prepare->loop->data;
    router_read(&server->router);
    scheduler_run_woken(&server->scheduler);
    send_replies(server);
    if (scheduler_run_next_slice(&server->scheduler))
        send_replies(server);
    engine_timer_arm(&server->engine_timer);
    if (router_end_turn(&server->router) || scheduler_busy(&server->scheduler))
        uv_idle_start(&server->stay_awake, on_stay_awake);
    else
        uv_idle_stop(&server->stay_awake);
    if (server->scheduler.stopping && scheduler_drained(&server->scheduler) &&
        pulls_drained(server) && committer_drained(&server->committer))
        uv_stop(&server->loop);
}

static void reload(struct server *server)
{
    struct config config;
    struct keys keys = {0};
    struct status status;
    sd_notify(false, "RELOADING=1");
    if (config_read(&config, server->argv, &status) && keys_read(&keys, &config, &status)) {
        engine_set_max_memory(server->engine, config.max_memory);
        keys_free(server->keys);
        *server->keys = keys;
        authenticator_cut_off(&server->authenticator);
        diagnostic_print(LOG_INFO,
                         "reloaded max-memory (%zu MiB) and allow; the rest needs a restart",
                         config.max_memory >> 20);
    } else {
        diagnostic_print(LOG_ERR, "%s; the old settings stay", status.message);
        keys_free(&keys);
    }
    config_free(&config);
    sd_notify(false, "READY=1");
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct server *server = handle->loop->data;
    if (server->scheduler.stopping)
        return;
    if (number == SIGHUP) {
        reload(server);
        return;
    }
    sd_notify(false, "STOPPING=1\nSTATUS=Saving");
    scheduler_stop(&server->scheduler);
    router_stop(&server->router);
    direct_stop(&server->direct);
    ARRAY_EACH (pull, server->pulls)
        pull_stop(pull);
}

static void on_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(false, "WATCHDOG=1");
}

static void server_init(struct server *server)
{
    uv_loop_t *loop = &server->loop;
    if (uv_loop_init(loop) != 0)
        abort();
    loop->data = server;
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_signal_init(loop, &server->signals[i]);
        uv_signal_start(&server->signals[i], on_signal, handled_signals[i]);
    }
    server->engine = engine_new(server->config->max_memory, clock_now());
    scheduler_init(&server->scheduler, loop, server->engine);
    server->context = zmq_ctx_new();
    server->listeners =
        (struct listeners){.authenticator = &server->authenticator, .group = server->config->group};
    server->sessions.committer = &server->committer;
    server->sessions.counters = engine_counters(server->engine);
    authenticator_open(&server->authenticator, loop, server->context, server->keys);
    router_open(&server->router, loop, server->context, &server->sessions);
    direct_open(&server->direct, loop, &server->sessions);
}

static bool bind_pulls(struct server *server, struct status *status)
{
    // The loop points into them, so they must not move.
    ARRAY_RESERVE(server->pulls, server->config->pull.count);
    ARRAY_EACH (setting, server->config->pull) {
        struct pull *pull = &server->pulls.items[server->pulls.count++];
        pull_open(pull, &server->scheduler, server->context, pull_model(*setting),
                  server->pulls.count);
        if (!listeners_bind(&server->listeners, &pull->socket, pull_endpoint(*setting), status))
            return false;
    }
    return true;
}

static bool bind_events(struct server *server, struct status *status)
{
    const char *endpoint = server->config->events;
    if (endpoint)
        events_open(&server->events, &server->loop, server->context, server->engine);
    return !endpoint ||
           listeners_bind(&server->listeners, &server->events.socket, endpoint, status);
}

static bool bind_direct(struct server *server, const char *endpoint, struct status *status)
{
    int descriptor = listeners_open(&server->listeners, endpoint_path(endpoint), status);
    if (descriptor >= 0)
        direct_listen(&server->direct, descriptor);
    return descriptor >= 0;
}

static bool bind_requests(struct server *server, struct status *status)
{
    struct loop_socket *socket = &server->router.shared.socket;
    ARRAY_EACH (endpoint, server->config->listen)
        if (endpoint_is_direct(*endpoint)
                ? !bind_direct(server, *endpoint, status)
                : !listeners_bind(&server->listeners, socket, *endpoint, status))
            return false;
    for (int passed; (passed = listeners_claim_named(&server->listeners, DIRECT_NAME)) >= 0;)
        direct_listen(&server->direct, passed);
    return listeners_adopt(&server->listeners, socket, status);
}

// The sockets come first, so that clients queue up during recovery rather than find nobody.
static bool server_start(struct server *server, struct status *status)
{
    if (!bind_pulls(server, status) || !bind_events(server, status) ||
        !bind_requests(server, status))
        return false;
    sd_notify(false, "STATUS=Recovering");
    server->store = store_open(server->config->state, server->engine, status);
    if (!server->store)
        return false;
    struct status unloaded;
    for (size_t at = 0; engine_next_unloaded(server->engine, &at, &unloaded);)
        diagnostic_print(LOG_ERR, "%s", unloaded.message);
    ARRAY_EACH (pull, server->pulls)
        if (!pull_start(pull, status))
            return false;
    return true;
}

static void announce(const struct config *config)
{
    ARRAY_EACH (endpoint, config->listen)
        diagnostic_print(LOG_INFO, "listening on %s", *endpoint);
    diagnostic_print(LOG_INFO, "ready: version %s, state in %s, at most %zu MiB", NEXTSYM_VERSION,
                     config->state, config->max_memory >> 20);
    sd_notify(false, "READY=1\nSTATUS=Serving");
}

static void serve(struct server *server)
{
    uv_loop_t *loop = &server->loop;
    committer_init(&server->committer, server->store, &server->scheduler);
    engine_timer_init(&server->engine_timer, &server->scheduler);
    sessions_account(&server->sessions);
    uv_idle_init(loop, &server->stay_awake);
    uv_prepare_init(loop, &server->turn);
    uv_prepare_start(&server->turn, on_turn);
    uint64_t microseconds;
    if (sd_watchdog_enabled(false, &microseconds) > 0) {
        uv_timer_init(loop, &server->watchdog);
        uv_timer_start(&server->watchdog, on_watchdog, 0, microseconds / 3000 + 1);
    }
    announce(server->config);
    uv_run(loop, UV_RUN_DEFAULT);
    // With no write-ahead log to replay, the next start is quick, and exact even after an upgrade.
    if (engine_counters(server->engine)->log_bytes)
        store_commit(server->store, DURABILITY_PURGED, &(struct status){0});
}

static void close_handle(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void server_free(struct server *server)
{
    connection_monitor_close(&server->router.monitor);
    loop_socket_close(&server->router.shared.socket);
    events_close(&server->events);
    ARRAY_EACH (pull, server->pulls)
        pull_close(pull);
    authenticator_close(&server->authenticator);
    listeners_close(&server->listeners);
    while (zmq_ctx_term(server->context) != 0 && errno == EINTR)
        ;
    router_free(&server->router);
    direct_close(&server->direct);
    uv_walk(&server->loop, close_handle, NULL);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
    ARRAY_FREE(server->pulls);
    engine_free(server->engine);
    free(server);
}

bool server_run(const struct config *config, struct keys *keys, char **argv, struct status *status)
{
    struct server *server = NEW(struct server);
    server->config = config;
    server->keys = keys;
    server->argv = argv;
    server_init(server);
    bool started = server_start(server, status);
    if (started)
        serve(server);
    bool saved = store_close(server->store, started ? status : &(struct status){0});
    server_free(server);
    return started && saved;
}
