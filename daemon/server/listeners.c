#include "daemon/server/listeners.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "daemon/server/socket_access.h"
#include "daemon/store/folder.h"
#include "proto/codec/endpoint.h"

// How long a dying process may still hold the old socket.
enum { DYING_MS = 500 };

// Each bind keeps the options that the socket has at that moment. `descriptor` may be -1.
static bool bind_socket(const struct listeners *listeners, struct loop_socket *socket,
                        const char *endpoint, int descriptor, struct status *status)
{
    const struct keys *keys = listeners->authenticator->keys;
    bool tcp = !endpoint_path(endpoint);
    if (!keys_require(keys, endpoint, status))
        return false;
    if (tcp && zmq_setsockopt(socket->handle, ZMQ_CURVE_SECRETKEY, keys->own.secret_key,
                              KEY_CHARACTERS + 1) != 0)
        return FAIL(status, BAD_REQUEST, "cannot use CURVE on %s: %m", endpoint);
    loop_socket_set(socket, ZMQ_CURVE_SERVER, tcp);
    if (tcp)
        authenticator_guard(listeners->authenticator, socket);
    loop_socket_set(socket, ZMQ_TCP_KEEPALIVE, tcp ? 1 : -1);
    loop_socket_set(socket, ZMQ_IPV6, tcp && strchr(endpoint, '['));
    loop_socket_set(socket, ZMQ_BACKLOG, SOMAXCONN);
    loop_socket_set(socket, ZMQ_USE_FD, descriptor);
    return zmq_bind(socket->handle, endpoint) == 0 ||
           FAIL(status, IO_ERROR, "cannot listen on %s: %m", endpoint);
}

static struct sockaddr_un address_of(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return address;
}

static bool is_served(const char *path)
{
    struct sockaddr_un address = address_of(path);
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool served = connect(probe, (struct sockaddr *)&address, sizeof address) == 0
                      ? poll(&(struct pollfd){.fd = probe}, 1, DYING_MS) == 0
                      : errno != ECONNREFUSED;
    close(probe);
    return served;
}

static bool in_use(const char *path, struct status *status)
{
    return FAIL(status, IO_ERROR,
                "the socket %s is in use: stop the process that serves it, or choose another path",
                path);
}

static bool clear_path(const char *path, struct status *status)
{
    struct stat about;
    if (lstat(path, &about) != 0)
        return true;
    if (!S_ISSOCK(about.st_mode))
        return FAIL(status, IO_ERROR, "%s exists and is not a socket: choose another path", path);
    if (is_served(path))
        return in_use(path, status);
    return unlink(path) == 0 || FAIL(status, IO_ERROR, "cannot replace %s: %m", path);
}

// A group must be able to pass through a folder made for its socket.
static bool make_parent(const struct listeners *listeners, const char *path)
{
    struct sockaddr_un copy = address_of(path);
    const char *parent = dirname(copy.sun_path);
    return access(parent, F_OK) == 0 ||
           (folder_make(parent) && (!listeners->group || chmod(parent, 0711) == 0));
}

static void lock_path(const char *path, char name[PATH_MAX])
{
    snprintf(name, PATH_MAX, "%s.lock", path);
}

static void unlock(const char *path, int lock)
{
    char name[PATH_MAX];
    lock_path(path, name);
    unlink(name);
    close(lock);
}

static bool claim_path(struct listeners *listeners, const char *path, struct status *status)
{
    char name[PATH_MAX];
    lock_path(path, name);
    int lock = make_parent(listeners, path) ? lock_take(AT_FDCWD, name) : -1;
    if (lock < 0)
        return errno == EAGAIN ? in_use(path, status)
                               : FAIL(status, IO_ERROR, "cannot create the socket %s: %m", path);
    if (!clear_path(path, status)) {
        unlock(path, lock);
        return false;
    }
    ARRAY_PUSH(listeners->files, (struct socket_file){mem_copy(path, strlen(path) + 1, 1), lock});
    return true;
}

// Nobody can connect before `listen`, so the mode is right from the first.
static int listen_on(const char *path, const char *group, struct status *status)
{
    struct sockaddr_un address = address_of(path);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bind(descriptor, (struct sockaddr *)&address, sizeof address) == 0 &&
        socket_access_set(path, group) && listen(descriptor, SOMAXCONN) == 0)
        return descriptor;
    status_set(status, STATUS_IO_ERROR, "cannot listen on %s: %m", path);
    close(descriptor);
    return -1;
}

static size_t count_passed(struct listeners *listeners)
{
    int count = sd_listen_fds(false);
    if (count > 0)
        ARRAY_EXTEND(listeners->claimed, (size_t)count);
    return listeners->claimed.count;
}

static int claim_passed(struct listeners *listeners, const char *path)
{
    for (size_t i = 0, count = count_passed(listeners); i < count; i++) {
        int descriptor = SD_LISTEN_FDS_START + (int)i;
        if (!listeners->claimed.items[i] &&
            sd_is_socket_unix(descriptor, SOCK_STREAM, true, path, 0) > 0) {
            listeners->claimed.items[i] = true;
            return descriptor;
        }
    }
    return -1;
}

int listeners_open(struct listeners *listeners, const char *path, struct status *status)
{
    int descriptor = claim_passed(listeners, path);
    if (descriptor < 0 && claim_path(listeners, path, status))
        descriptor = listen_on(path, listeners->group, status);
    return descriptor;
}

int listeners_claim_named(struct listeners *listeners, const char *name)
{
    for (size_t i = 0, count = count_passed(listeners); i < count; i++) {
        struct sockaddr_un address = {0};
        socklen_t size = sizeof address - 1;
        getsockname(SD_LISTEN_FDS_START + (int)i, (struct sockaddr *)&address, &size);
        const char *slash = address.sun_family == AF_UNIX ? strrchr(address.sun_path, '/') : NULL;
        if (!listeners->claimed.items[i] && slash && strcmp(slash + 1, name) == 0)
            return claim_passed(listeners, address.sun_path);
    }
    return -1;
}

bool listeners_bind(struct listeners *listeners, struct loop_socket *socket, const char *endpoint,
                    struct status *status)
{
    const char *path = endpoint_path(endpoint);
    if (!path)
        return bind_socket(listeners, socket, endpoint, -1, status);
    int descriptor = listeners_open(listeners, path, status);
    return descriptor >= 0 && bind_socket(listeners, socket, endpoint, descriptor, status);
}

static bool adopt(const struct listeners *listeners, struct loop_socket *socket, int descriptor,
                  struct status *status)
{
    // Given a descriptor, ZeroMQ takes only the transport from the endpoint.
    if (sd_is_socket_inet(descriptor, AF_UNSPEC, SOCK_STREAM, true, 0) > 0)
        return bind_socket(listeners, socket, "tcp://*:*", descriptor, status);
    struct sockaddr_un address = {0};
    socklen_t size = sizeof address;
    if (sd_is_socket_unix(descriptor, SOCK_STREAM, true, NULL, 0) <= 0 ||
        getsockname(descriptor, (struct sockaddr *)&address, &size) != 0 || !address.sun_path[0])
        return FAIL(status, BAD_REQUEST,
                    "systemd passed a socket that cannot be served: use ListenStream= with a path "
                    "or a port, not an abstract name, and Accept=no");
    char endpoint[PATH_MAX];
    snprintf(endpoint, sizeof endpoint, "ipc://%.107s", address.sun_path);
    return bind_socket(listeners, socket, endpoint, descriptor, status);
}

bool listeners_adopt(struct listeners *listeners, struct loop_socket *socket, struct status *status)
{
    for (size_t i = 0, count = count_passed(listeners); i < count; i++)
        if (!listeners->claimed.items[i] &&
            !adopt(listeners, socket, SD_LISTEN_FDS_START + (int)i, status))
            return false;
    return true;
}

void listeners_close(struct listeners *listeners)
{
    ARRAY_EACH (file, listeners->files) {
        unlink(file->path);
        unlock(file->path, file->lock);
        free(file->path);
    }
    ARRAY_FREE(listeners->files);
    ARRAY_FREE(listeners->claimed);
}
