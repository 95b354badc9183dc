#include "daemon/server/authentication.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/server/diagnostics.h"
#include "proto/codec/endpoint.h"

enum { ZAP_VERSION, ZAP_ID, ZAP_DOMAIN, ZAP_ADDRESS, ZAP_NAME, ZAP_MECHANISM, ZAP_KEY, ZAP_FRAMES };

static bool allow_file(struct keys *keys, const char *path, struct status *status)
{
    struct certificate client;
    uint8_t key[KEY_BYTES];
    if (!certificate_read_public(path, &client, status))
        return false;
    if (!zmq_z85_decode(key, client.public_key))
        return FAIL(status, BAD_REQUEST, "the key in %s is damaged", path);
    bytes_append(&keys->allowed, (struct span){(const char *)key, sizeof key});
    return true;
}

// Deleting a client's certificate must shut it out, even if a backup or its secret half is left.
static int is_certificate(const struct dirent *entry)
{
    const char *name = entry->d_name, *suffix = strrchr(name, '_');
    return name[0] != '.' && name[strlen(name) - 1] != '~' &&
           !(suffix && strcmp(suffix, "_secret") == 0);
}

static bool allow_path(struct keys *keys, const char *path, struct status *status)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_certificate, alphasort);
    if (count < 0)
        return errno == ENOTDIR ? allow_file(keys, path, status)
                                : FAIL(status, BAD_REQUEST, "cannot read %s: %m", path);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s/%s", path, entries[i]->d_name);
        ok = ok && allow_file(keys, file, status);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool read_own(struct keys *keys, const char *path, struct status *status)
{
    char derived[KEY_CHARACTERS + 1];
    if (!certificate_read_secret(path, &keys->own, status))
        return false;
    return (zmq_curve_public(derived, keys->own.secret_key) == 0 &&
            strcmp(derived, keys->own.public_key) == 0) ||
           FAIL(status, BAD_REQUEST, "the two keys of %s do not belong together", path);
}

bool keys_require(const struct keys *keys, const char *endpoint, struct status *status)
{
    return !endpoint || endpoint_path(endpoint) || keys->own.secret_key[0] ||
           FAIL(status, BAD_REQUEST,
                "%s needs CURVE keys: make a pair for the daemon and one for each client with "
                "`nextsym keygen`, then give --certificate and --allow",
                endpoint);
}

bool keys_read(struct keys *keys, const struct config *config, struct status *status)
{
    *keys = (struct keys){0};
    if (!config->certificate != !config->allow.count)
        return FAIL(status, BAD_REQUEST,
                    "tcp needs both --certificate (the daemon's) and --allow (its clients')");
    bool ok = !config->certificate || read_own(keys, config->certificate, status);
    ARRAY_EACH (path, config->allow)
        ok = ok && allow_path(keys, *path, status);
    ARRAY_EACH (endpoint, config->listen)
        ok = ok && keys_require(keys, *endpoint, status);
    ARRAY_EACH (pull, config->pull)
        ok = ok && keys_require(keys, pull_endpoint(*pull), status);
    return ok && keys_require(keys, config->events, status);
}

void keys_free(struct keys *keys)
{
    ARRAY_FREE(keys->allowed);
}

static bool is_allowed(const struct keys *keys, struct span key)
{
    for (size_t at = 0; at < keys->allowed.count; at += KEY_BYTES)
        if (span_equal(key, (struct span){keys->allowed.items + at, KEY_BYTES}))
            return true;
    return false;
}

// An ipc endpoint has the mechanism NULL, and is protected by its file's mode. It is asked about
// here only if it was bound after a tcp endpoint, since a socket's ZAP domain cannot be cleared.
static void answer(struct authenticator *authenticator, zmq_msg_t request[ZAP_FRAMES])
{
    bool allowed = span_equal(message_span(&request[ZAP_MECHANISM]), span_of("NULL")) ||
                   is_allowed(authenticator->keys, message_span(&request[ZAP_KEY]));
    // The key is the user's name, which ZeroMQ attaches to each frame of the connection.
    char user[KEY_CHARACTERS + 1] = "";
    if (zmq_msg_size(&request[ZAP_KEY]) == KEY_BYTES)
        zmq_z85_encode(user, zmq_msg_data(&request[ZAP_KEY]), KEY_BYTES);
    struct span empty = span_of("");
    struct span reply[] = {span_of("1.0"),
                           message_span(&request[ZAP_ID]),
                           span_of(allowed ? "200" : "400"),
                           empty,
                           span_of(user),
                           empty};
    for (size_t i = 0; i < COUNT_OF(reply); i++)
        loop_socket_send(&authenticator->socket, reply[i], i + 1 < COUNT_OF(reply));
    if (!allowed && diagnostic_due(&authenticator->reported))
        diagnostic_print(LOG_WARNING,
                         "refused a client at %.*s: its key is not among those allowed",
                         SPAN_ARGS(message_span(&request[ZAP_ADDRESS])));
}

static bool answer_next(struct authenticator *authenticator)
{
    zmq_msg_t request[ZAP_FRAMES];
    for (size_t i = 0; i < ZAP_FRAMES; i++)
        zmq_msg_init(&request[i]);
    bool asked = loop_socket_receive(&authenticator->socket, &request[0]);
    for (size_t i = 1; i < ZAP_FRAMES && zmq_msg_more(&request[i - 1]); i++)
        loop_socket_receive(&authenticator->socket, &request[i]);
    if (asked)
        answer(authenticator, request);
    for (size_t i = 0; i < ZAP_FRAMES; i++)
        zmq_msg_close(&request[i]);
    return asked;
}

static void on_wake(void *authenticator)
{
    while (answer_next(authenticator))
        ;
}

void authenticator_open(struct authenticator *authenticator, uv_loop_t *loop, void *context,
                        const struct keys *keys)
{
    authenticator->keys = keys;
    loop_socket_open(&authenticator->socket, loop, context, ZMQ_REP, on_wake, authenticator);
    // Without its handler, CURVE would admit any key.
    if (zmq_bind(authenticator->socket.handle, "inproc://zeromq.zap.01") != 0)
        abort();
}

void authenticator_close(struct authenticator *authenticator)
{
    loop_socket_close(&authenticator->socket);
    ARRAY_FREE(authenticator->connections);
}

static ino_t inode_of(int descriptor)
{
    struct stat about;
    return fstat(descriptor, &about) == 0 && S_ISSOCK(about.st_mode) ? about.st_ino : 0;
}

// ZeroMQ cannot close one connection, but it notices when the kernel does.
static bool check_connection(struct authenticator *authenticator, int descriptor)
{
    struct keyed_connection *connection = &authenticator->connections.items[descriptor];
    if (is_allowed(authenticator->keys, (struct span){(const char *)connection->key, KEY_BYTES}))
        return true;
    if (connection->inode && connection->inode == inode_of(descriptor))
        shutdown(descriptor, SHUT_RDWR);
    connection->inode = 0;
    return false;
}

static bool admits(void *guard, zmq_msg_t *frame)
{
    struct authenticator *authenticator = guard;
    const char *user = zmq_msg_gets(frame, "User-Id");
    int descriptor = user && strlen(user) == KEY_CHARACTERS ? zmq_msg_get(frame, ZMQ_SRCFD) : -1;
    if (descriptor < 0)
        return true;
    ARRAY_EXTEND(authenticator->connections, (size_t)descriptor + 1);
    struct keyed_connection *connection = &authenticator->connections.items[descriptor];
    zmq_z85_decode(connection->key, user);
    connection->inode = inode_of(descriptor);
    return check_connection(authenticator, descriptor);
}

void authenticator_guard(struct authenticator *authenticator, struct loop_socket *socket)
{
    zmq_setsockopt(socket->handle, ZMQ_ZAP_DOMAIN, "nextsym", strlen("nextsym"));
    socket->admits = admits;
    socket->guard = authenticator;
}

void authenticator_cut_off(struct authenticator *authenticator)
{
    for (size_t descriptor = 0; descriptor < authenticator->connections.count; descriptor++)
        if (authenticator->connections.items[descriptor].inode)
            check_connection(authenticator, (int)descriptor);
}
