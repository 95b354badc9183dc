#include "bench/speed/drivers/connection.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <zmq.h>

#include "proto/codec/endpoint.h"
#include "proto/codec/frames.h"

enum { PATIENCE_MS = 120000, READ_BYTES = 64 << 10 };

struct connection {
    void *dealer; // NULL on the direct socket
    zmq_msg_t message;
    int direct;
    struct packer output;
    struct frame_reader frames;
    struct span unread;
    char input[READ_BYTES];
};

struct connection *connection_open(const char *endpoint)
{
    static void *context;
    struct connection *connection = NEW(struct connection);
    if (endpoint_is_direct(endpoint)) {
        struct sockaddr_un address = {.sun_family = AF_UNIX};
        snprintf(address.sun_path, sizeof address.sun_path, "%s", endpoint_path(endpoint));
        connection->direct = socket(AF_UNIX, SOCK_STREAM, 0);
        if (connect(connection->direct, (struct sockaddr *)&address, sizeof address) != 0)
            err(2, "%s", endpoint);
        return connection;
    }
    context = context ? context : zmq_ctx_new();
    connection->dealer = zmq_socket(context, ZMQ_DEALER);
    zmq_msg_init(&connection->message);
    zmq_setsockopt(connection->dealer, ZMQ_RCVTIMEO, &(int){PATIENCE_MS}, sizeof(int));
    if (zmq_connect(connection->dealer, endpoint) != 0)
        err(2, "%s", endpoint);
    return connection;
}

void connection_send(struct connection *connection, struct span request)
{
    if (!connection->dealer)
        frame_write(&connection->output, request);
    else if (zmq_send(connection->dealer, request.data, request.size, 0) < 0)
        err(2, "sending");
}

void connection_flush(struct connection *connection)
{
    struct span output = packer_span(&connection->output);
    if (output.size && write(connection->direct, output.data, output.size) != (ssize_t)output.size)
        err(2, "sending");
    connection->output.buffer.size = 0;
}

struct span connection_receive(struct connection *connection)
{
    if (connection->dealer) {
        if (zmq_msg_recv(&connection->message, connection->dealer, 0) < 0)
            err(2, "no reply");
        return (struct span){zmq_msg_data(&connection->message),
                             zmq_msg_size(&connection->message)};
    }
    struct span reply;
    while (frame_next(&connection->frames, &connection->unread, SIZE_MAX, &reply) != FRAME_WHOLE) {
        ssize_t size = read(connection->direct, connection->input, sizeof connection->input);
        if (size <= 0)
            err(2, "no reply");
        connection->unread = (struct span){connection->input, (size_t)size};
    }
    return reply;
}
