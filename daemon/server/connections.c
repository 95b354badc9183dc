#include "daemon/server/connections.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/server/diagnostics.h"

// The daemon's own descriptors are those it holds from the start, and those kept free for files.
enum { MAX_CONNECTIONS = 10000, HELD_DESCRIPTORS = 200, FREE_DESCRIPTORS = 24 };
enum { ALL_DESCRIPTORS = MAX_CONNECTIONS + HELD_DESCRIPTORS + FREE_DESCRIPTORS };

void connections_reserve(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= ALL_DESCRIPTORS)
        return;
    limit.rlim_cur = MIN(limit.rlim_max, ALL_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &limit);
}

// This takes the place of libc's function. ZeroMQ accepts on its own thread, faster than any other
// could close, and aborts on EMFILE; so here is the only place for a cap. Descriptors are given
// out lowest first, which makes the number of a new one a count of those in use.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
__attribute__((visibility("default"))) int accept4(int listener, __SOCKADDR_ARG address,
                                                   socklen_t *restrict size, int flags)
{
    struct rlimit limit = {ALL_DESCRIPTORS, ALL_DESCRIPTORS};
    getrlimit(RLIMIT_NOFILE, &limit);
    int accepted = (int)syscall(SYS_accept4, listener, address, size, flags);
    if (accepted < 0 && errno != EMFILE)
        return -1;
    if (accepted >= 0 && (rlim_t)accepted + FREE_DESCRIPTORS < MIN(limit.rlim_cur, ALL_DESCRIPTORS))
        return accepted;
    if (accepted >= 0)
        close(accepted);
    errno = ECONNABORTED;
    return -1;
}

void connection_count_refusal(struct counters *counters, time_t *reported)
{
    counters->refused_connections++;
    if (diagnostic_due(reported))
        diagnostic_print(LOG_WARNING,
                         "turning clients away: the limit is %d connections, or `ulimit -Hn`",
                         MAX_CONNECTIONS);
}

static void count_event(struct connection_monitor *monitor, uint16_t event)
{
    struct counters *counters = monitor->counters;
    counters->connections += event == ZMQ_EVENT_ACCEPTED;
    counters->connections -= event == ZMQ_EVENT_DISCONNECTED;
    counters->refused_connections += event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
    if (event == ZMQ_EVENT_ACCEPT_FAILED)
        connection_count_refusal(counters, &monitor->reported);
}

// An event is a frame that starts with its number and a descriptor, then a frame with the endpoint.
static void on_wake(void *owner)
{
    struct connection_monitor *monitor = owner;
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    while (loop_socket_receive(&monitor->socket, &frame)) {
        uint16_t event;
        uint32_t descriptor;
        if (!zmq_msg_more(&frame))
            continue;
        memcpy(&event, zmq_msg_data(&frame), sizeof event);
        memcpy(&descriptor, (char *)zmq_msg_data(&frame) + sizeof event, sizeof descriptor);
        count_event(monitor, event);
        if (event == ZMQ_EVENT_ACCEPTED || event == ZMQ_EVENT_DISCONNECTED) {
            ARRAY_EXTEND(monitor->closed, (size_t)descriptor + 1);
            monitor->closed.items[descriptor] = event == ZMQ_EVENT_DISCONNECTED;
        }
    }
    zmq_msg_close(&frame);
}

static bool was_closed(const struct connection_monitor *monitor, int descriptor)
{
    return (size_t)descriptor < monitor->closed.count && monitor->closed.items[descriptor];
}

// A new connection's first request may have been read before the event that tells of it.
bool connection_is_closed(struct connection_monitor *monitor, int descriptor)
{
    if (was_closed(monitor, descriptor))
        on_wake(monitor);
    return was_closed(monitor, descriptor);
}

void connection_monitor_open(struct connection_monitor *monitor, uv_loop_t *loop, void *context,
                             struct loop_socket *watched, struct counters *counters)
{
    static const char endpoint[] = "inproc://connections";
    *monitor = (struct connection_monitor){.watched = watched->handle, .counters = counters};
    loop_socket_open(&monitor->socket, loop, context, ZMQ_PAIR, on_wake, monitor);
    // A full queue would block ZeroMQ's thread, and with it every client.
    loop_socket_set(&monitor->socket, ZMQ_RCVHWM, 0);
    if (zmq_socket_monitor(watched->handle, endpoint,
                           ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_ACCEPT_FAILED |
                               ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) != 0 ||
        zmq_connect(monitor->socket.handle, endpoint) != 0)
        abort();
    on_wake(monitor);
}

void connection_monitor_close(struct connection_monitor *monitor)
{
    zmq_socket_monitor(monitor->watched, NULL, 0);
    loop_socket_close(&monitor->socket);
    ARRAY_FREE(monitor->closed);
}
