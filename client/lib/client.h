// What the project's own clients use of the library, beyond its public header.
#pragma once

#include "client/lib/reply_value.h"
#include "client/lib/transport.h"
#include "proto/codec/pack.h"

// Takes over the transport. NULL if memory runs out.
nextsym *client_new(struct transport *transport);
// `nextsym_close`, which says why it failed.
bool client_close(nextsym *client, struct status *status);
// The request that was begun.
struct map *client_request(nextsym *client);
// Adds a field to it, and returns the packer for its value.
struct packer *client_field(nextsym *client, const char *field);
// Makes the request fail with this message, which must last.
void client_spoil(nextsym *client, const char *fault);
const struct status *client_status(const nextsym *client);
// Unique to this connection.
const char *client_name(const nextsym *client);
// Whether the latest reply is to a request that was sent again after the connection was lost.
bool client_resent(const nextsym *client);
