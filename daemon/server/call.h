// One request on the ROUTER socket, which becomes its reply.
#pragma once

#include "daemon/server/committer.h"
#include "daemon/server/loop_socket.h"
#include "proto/codec/pack.h"

enum { ENVELOPE_BYTES = 1024 };

// A message as it comes off the socket.
struct incoming {
    zmq_msg_t sender, body;
    // The frames between those two, as REQ sockets and proxies add them, each after a length byte.
    char envelope[ENVELOPE_BYTES];
    size_t envelope_size;
    bool malformed;
};

// False if nothing waits. Otherwise close it.
bool incoming_receive(struct incoming *incoming, struct loop_socket *socket);
void incoming_close(struct incoming *incoming);

struct call {
    struct job job;
    struct waiter waiter;
    STAILQ_ENTRY(call) link;
    struct peer *peer;
    zmq_msg_t message; // a large request, and later the reply
    size_t envelope_size;
    char bytes[]; // the envelope, then a small request
};

// Takes the arrival's body as the job's frame.
struct call *call_new(struct incoming *incoming, struct peer *peer);
void call_free(struct call *call);
// A refusal with the `id` of this request or reply. The caller frees it.
struct packer refusal_for(struct span message, const struct status *status);

enum delivery { DELIVERY_SENT, DELIVERY_FULL, DELIVERY_GONE };
enum delivery call_send(struct call *call, struct loop_socket *socket, struct span recipient);
