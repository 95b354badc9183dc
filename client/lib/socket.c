#include "client/lib/socket.h"

#include <stdio.h>
#include <stdlib.h>

#include "client/lib/direct_link.h"
#include "client/lib/zmq_link.h"
#include "proto/codec/endpoint.h"

// At the usual places, the direct socket is used if it is served, since it is faster.
struct transport *socket_transport_new(const char *endpoint, bool until_exit)
{
    char usual[PATH_MAX] = "", direct[PATH_MAX];
    struct status failure = {0};
    if (!endpoint)
        endpoint = secure_getenv("NEXTSYM_ENDPOINT");
    if (!endpoint || !endpoint[0]) {
        endpoint_of_user(usual, &failure);
        endpoint = usual;
    } else if (endpoint_check_requests(endpoint, &failure) && endpoint_is_direct(endpoint)) {
        return direct_link_new(endpoint);
    }
    bool is_usual = !failure.code && (endpoint == usual || strcmp(endpoint, SYSTEM_ENDPOINT) == 0);
    if (is_usual)
        endpoint_direct_beside(endpoint, direct);
    struct transport *transport = is_usual ? direct_link_try(direct) : NULL;
    return transport ? transport : zmq_link_new(endpoint, &failure, until_exit);
}
