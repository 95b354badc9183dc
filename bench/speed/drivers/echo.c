// echo ENDPOINT: the least that a server on libzmq can do, until it is killed.
#include <zmq.h>

#include "bench/speed/drivers/driver.h"

int main(int count, char **arguments)
{
    if (count != 2)
        errx(2, "arguments: ENDPOINT");
    void *socket = zmq_socket(zmq_ctx_new(), ZMQ_ROUTER);
    if (zmq_bind(socket, arguments[1]) != 0)
        err(2, "%s", arguments[1]);
    zmq_msg_t frames[2]; // the sender, and its request
    zmq_msg_init(&frames[0]);
    zmq_msg_init(&frames[1]);
    while (zmq_msg_recv(&frames[0], socket, 0) >= 0 && zmq_msg_recv(&frames[1], socket, 0) >= 0) {
        zmq_msg_send(&frames[0], socket, ZMQ_SNDMORE);
        zmq_msg_send(&frames[1], socket, 0);
    }
    err(2, "receiving");
}
