#include "daemon/server/transport/direct/direct.h"

#include <errno.h>
#include <unistd.h>

#include "daemon/server/connections.h"

enum { ACCEPTS_PER_TURN = 64 };

struct direct_listener {
    uv_poll_t poll;
    struct direct *direct;
    int descriptor;
};

void direct_open(struct direct *direct, uv_loop_t *loop, struct sessions *sessions)
{
    *direct = (struct direct){.clients.sessions = sessions, .loop = loop};
    TAILQ_INIT(&direct->clients.due);
}

static void on_connection(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    const struct direct_listener *listener = (struct direct_listener *)poll;
    struct direct *direct = listener->direct;
    for (int left = ACCEPTS_PER_TURN; left; left--) {
        int descriptor = accept4(listener->descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor >= 0)
            direct_client_open(&direct->clients, direct->loop, descriptor);
        else if (errno == ECONNABORTED)
            connection_count_refusal(direct->clients.sessions->counters, &direct->reported);
        else
            return;
    }
}

void direct_listen(struct direct *direct, int descriptor)
{
    struct direct_listener *listener = NEW(struct direct_listener);
    listener->direct = direct;
    listener->descriptor = descriptor;
    if (uv_poll_init(direct->loop, &listener->poll, descriptor) != 0)
        abort();
    uv_poll_start(&listener->poll, UV_READABLE, on_connection);
    ARRAY_PUSH(direct->listeners, listener);
}

void direct_flush(struct direct *direct)
{
    for (struct direct_client *client = TAILQ_FIRST(&direct->clients.due), *next; client;
         client = next) {
        next = TAILQ_NEXT(client, due_link);
        direct_client_update(client);
    }
}

// Connections that are not yet accepted wait for the next daemon, if systemd holds the socket.
void direct_stop(struct direct *direct)
{
    ARRAY_EACH (listener, direct->listeners)
        uv_poll_stop(&(*listener)->poll);
    struct direct_client *client;
    LIST_FOREACH (client, &direct->clients.all, link)
        direct_client_stop(client);
}

static void free_listener(uv_handle_t *poll)
{
    close(((struct direct_listener *)poll)->descriptor);
    free(poll);
}

void direct_close(struct direct *direct)
{
    ARRAY_EACH (listener, direct->listeners)
        uv_close((uv_handle_t *)&(*listener)->poll, free_listener);
    ARRAY_FREE(direct->listeners);
    while (!LIST_EMPTY(&direct->clients.all))
        direct_client_close(LIST_FIRST(&direct->clients.all));
}
