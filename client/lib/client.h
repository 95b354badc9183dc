// What the command line uses of the library, beyond its public header.
#pragma once

#include "client/lib/transport.h"
#include "nextsym.h"
#include "proto/codec/pack.h"

// A nextsym_value is a msgpack_object under another name.
static inline const msgpack_object *value_object(const nextsym_value *value)
{
    return (const msgpack_object *)value;
}

static inline const nextsym_value *object_value(const msgpack_object *object)
{
    return (const nextsym_value *)object;
}

// Takes over the transport. NULL if memory runs out.
nextsym *client_new(struct transport *transport);
// `nextsym_close`, which says why it failed.
bool client_close(nextsym *client, struct status *status);
// The request that was begun.
struct map *client_request(nextsym *client);
const struct status *client_status(const nextsym *client);
// Unique to this connection.
const char *client_name(const nextsym *client);
// Whether the latest reply is to a request that was sent again after the connection was lost.
bool client_resent(const nextsym *client);
