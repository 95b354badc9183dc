#include "client/lib/curve.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

#include "proto/codec/endpoint.h"

// A peer that has lost its power is noticed after 25 seconds.
enum { KEEPALIVE_IDLE_SECONDS = 10, KEEPALIVE_GAP_SECONDS = 5, KEEPALIVE_PROBES = 3 };

bool client_keys_read(struct client_keys *keys, const char *secret_file, const char *server_file,
                      struct status *status)
{
    secret_file = secret_file ? secret_file : secure_getenv("NEXTSYM_CERTIFICATE");
    server_file = server_file ? server_file : secure_getenv("NEXTSYM_SERVER_KEY");
    if (!secret_file || !secret_file[0] || !server_file || !server_file[0])
        return FAIL(status, BAD_REQUEST,
                    "tcp needs keys: this client's certificate and the daemon's (--certificate and "
                    "--server-key, or $NEXTSYM_CERTIFICATE and $NEXTSYM_SERVER_KEY; `nextsym "
                    "keygen` makes them)");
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

static bool set_keepalive(void *socket)
{
    return client_socket_set(socket, ZMQ_TCP_KEEPALIVE, true) &&
           client_socket_set(socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_IDLE_SECONDS) &&
           client_socket_set(socket, ZMQ_TCP_KEEPALIVE_INTVL, KEEPALIVE_GAP_SECONDS) &&
           client_socket_set(socket, ZMQ_TCP_KEEPALIVE_CNT, KEEPALIVE_PROBES);
}

bool client_socket_prepare(void *socket, const char *endpoint, struct client_keys *keys,
                           struct status *status)
{
    if (!endpoint_path(endpoint) && !keys->own.secret_key[0] &&
        !client_keys_read(keys, NULL, NULL, status))
        return false;
    return (client_socket_set(socket, ZMQ_LINGER, 0) && set_keepalive(socket) &&
            client_socket_set(socket, ZMQ_IPV6, strchr(endpoint, '[') != NULL) &&
            (!keys->own.secret_key[0] || set_keys(socket, keys))) ||
           FAIL(status, BAD_REQUEST, "cannot connect to %s: %s", endpoint, zmq_strerror(errno));
}
