// Who may connect over tcp: CURVE keys, and the handler that checks them (ZeroMQ's ZAP).
#pragma once

#include "daemon/server/config.h"
#include "daemon/server/loop_socket.h"
#include "proto/codec/certificate.h"

enum { KEY_BYTES = 32 };

struct keys {
    struct certificate own; // empty if tcp is off
    byte_array allowed;     // KEY_BYTES each
};

// Fails if a tcp endpoint lacks its keys. Free them even then.
bool keys_read(struct keys *keys, const struct config *config, struct status *status);
void keys_free(struct keys *keys);
// Whether this tcp endpoint can be served.
bool keys_require(const struct keys *keys, const char *endpoint, struct status *status);

// A tcp connection that has sent something.
struct keyed_connection {
    uint8_t key[KEY_BYTES];
    ino_t inode; // tells it from a later use of its descriptor; 0 if there is none
};

struct authenticator {
    struct loop_socket socket;
    const struct keys *keys;
    ARRAY(struct keyed_connection) connections; // by descriptor
    time_t reported;
};

// `keys` may change between turns of the loop.
void authenticator_open(struct authenticator *authenticator, uv_loop_t *loop, void *context,
                        const struct keys *keys);
void authenticator_close(struct authenticator *authenticator);
// Has it check the key of each of the socket's tcp connections, and of each frame that they send.
void authenticator_guard(struct authenticator *authenticator, struct loop_socket *socket);
// Ends the connections whose key is no longer allowed. One that has sent nothing yet, and so has
// been sent nothing, ends with its first frame.
void authenticator_cut_off(struct authenticator *authenticator);
