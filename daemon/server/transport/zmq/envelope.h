// Messages on the ROUTER socket, with the frames that say where their replies go.
#pragma once

#include "daemon/server/loop_socket.h"
#include "daemon/server/session.h"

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

// A request, which becomes its reply.
struct zmq_call {
    struct call call;
    STAILQ_ENTRY(zmq_call) link;
    zmq_msg_t message; // a large request, and later the reply
    size_t envelope_size;
    char bytes[]; // the envelope, then a small request
};

// Takes the message's body as the call's frame.
struct zmq_call *zmq_call_new(struct incoming *incoming);
void zmq_call_free(struct zmq_call *call);

enum delivery { DELIVERY_SENT, DELIVERY_FULL, DELIVERY_GONE };
enum delivery zmq_call_send(struct zmq_call *call, struct loop_socket *socket,
                            struct span recipient);
