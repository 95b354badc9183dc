#include "client/lib/curve.h"

#include <errno.h>
#include <string.h>
#include <zmq.h>

#include "proto/codec/endpoint.h"

bool client_keys_read(struct client_keys *keys, const char *secret_file, const char *server_file,
                      struct status *status)
{
    return certificate_read_public(server_file, &keys->server, status) &&
           certificate_read_secret(secret_file, &keys->own, status);
}

bool client_socket_set(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

static bool set_key(void *socket, int option, const char *key)
{
    return zmq_setsockopt(socket, option, key, KEY_CHARACTERS + 1) == 0;
}

static bool set_keys(void *socket, const struct client_keys *keys)
{
    return set_key(socket, ZMQ_CURVE_SERVERKEY, keys->server.public_key) &&
           set_key(socket, ZMQ_CURVE_PUBLICKEY, keys->own.public_key) &&
           set_key(socket, ZMQ_CURVE_SECRETKEY, keys->own.secret_key);
}

bool client_socket_prepare(void *socket, const char *endpoint, const struct client_keys *keys,
                           struct status *status)
{
    bool has_keys = keys->own.secret_key[0];
    if (!endpoint_path(endpoint) && !has_keys)
        return FAIL(status, BAD_REQUEST,
                    "%s needs keys: this client's certificate and the daemon's (--certificate and "
                    "--server-key; `nextsym keygen` makes them)",
                    endpoint);
    return (client_socket_set(socket, ZMQ_LINGER, 0) &&
            client_socket_set(socket, ZMQ_IPV6, strchr(endpoint, '[') != NULL) &&
            (!has_keys || set_keys(socket, keys))) ||
           FAIL(status, BAD_REQUEST, "cannot connect to %s: %s", endpoint, zmq_strerror(errno));
}
