// CURVE keys in CZMQ's certificate files: NAME holds the public key, and NAME_secret both.
#pragma once

#include "common/base/status.h"

enum { KEY_CHARACTERS = 40 };

// The keys are Z85 text, as zmq_setsockopt takes them.
struct certificate {
    char public_key[KEY_CHARACTERS + 1];
    char secret_key[KEY_CHARACTERS + 1];
};

// Leaves `secret_key` empty unless this very file holds one.
bool certificate_read_public(const char *path, struct certificate *certificate,
                             struct status *status);
// Reads both keys, from PATH_secret or else from PATH.
bool certificate_read_secret(const char *path, struct certificate *certificate,
                             struct status *status);
// Creates PATH and PATH_secret, the second for its owner alone. Replaces neither.
bool certificate_write(const char *path, const struct certificate *certificate,
                       struct status *status);
