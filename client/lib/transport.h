// What carries frames between a client and an engine.
#pragma once

#include "common/base/span.h"
#include "common/base/status.h"

enum transport_event {
    TRANSPORT_REPLY,
    TRANSPORT_QUIET,  // the time is up
    TRANSPORT_WOKEN,  // by the descriptor, or a signal
    TRANSPORT_LOST,   // no more replies will come to what was sent; sending again may reconnect
    TRANSPORT_FAILED, // likewise, but trying again is useless
};

// The first member of each implementation's own struct.
struct transport {
    // Never blocks on the peer. A failure shows in `receive`. The request must last until its reply
    // has come, or it is abandoned.
    void (*send)(struct transport *transport, struct span frame);
    // `fd` and `milliseconds` may be negative, for none. The frame lasts until the next call.
    // `status` is set if the connection is lost or has failed.
    enum transport_event (*receive)(struct transport *transport, int fd, int milliseconds,
                                    struct span *frame, struct status *status);
    // Frees the transport, even if it fails.
    bool (*close)(struct transport *transport, struct status *status);
    const char *name; // of the other end, for messages
    // NULL for a transport that is local, and so takes no keys.
    bool (*set_keys)(struct transport *transport, const char *secret_file, const char *server_file,
                     struct status *status);
    // No reply is wanted to what was sent, and the query or the fit that is under way may be given
    // up. `in_order` says that later requests must still come after those. May be NULL.
    void (*abandon)(struct transport *transport, bool in_order);
};
