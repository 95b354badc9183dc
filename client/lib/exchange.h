// One request and its reply. Either may be too large for one message, and move in parts.
#pragma once

#include <sys/queue.h>

#include "client/lib/transport.h"
#include "proto/codec/pack.h"

struct producer;

enum exchange_state {
    EXCHANGE_DUE,      // to be sent
    EXCHANGE_SENT,     // awaits a frame
    EXCHANGE_FINISHED, // `status` says how
};

struct exchange {
    TAILQ_ENTRY(exchange) link;
    uint64_t id;
    enum exchange_state state;
    bool resent;
    bool query; // as its op is
    bool drops; // it is a `drop`, whose first sending may have removed the model

    struct packer request; // kept until it is answered
    struct map fields;     // the caller's, before `id`, `producer` and `seq` are added
    size_t fields_size;
    struct producer *producer; // NULL if it is not numbered
    int64_t seq, sent_seq;

    struct packer frame;    // the `upload` or `download` that was sent last
    size_t uploaded;        // bytes of the request
    struct reply *download; // the reply that announced one
    struct packer parts;    // of it, so far

    struct reply *reply;
    struct status status; // last, since its long message is not zeroed
};

// A frame, unpacked.
struct reply {
    msgpack_zone zone;
    msgpack_object map;
    char bytes[]; // and one to spare, for `nextsym_text`
};

struct reply *reply_new(struct span frame, struct status *status);
void reply_free(struct reply *reply);
// STATUS_OK, or the error that it holds.
void reply_status(const struct reply *reply, struct status *status);

// It is due, and has no request yet. NULL if memory runs out.
struct exchange *exchange_new(void);
void exchange_free(struct exchange *exchange);
// Whether it is in the midst of moving parts, which later requests must wait for.
bool exchange_in_parts(const struct exchange *exchange);
// Sends the next frame. `owner` makes the name of an upload unique.
bool exchange_send(struct exchange *exchange, const char *owner, struct transport *transport);
// Takes over a reply to that frame. True if the exchange now has its whole `reply`, or has failed
// without one; false if another frame is due.
bool exchange_take(struct exchange *exchange, struct reply *reply);
// Makes it due from its beginning.
void exchange_rewind(struct exchange *exchange);
void exchange_finish(struct exchange *exchange);
