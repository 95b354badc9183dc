// The transport to a daemon's direct socket.
#pragma once

#include "client/lib/transport.h"

// `endpoint` is a valid unix:// one. It connects when it is first used. NULL if memory runs out.
struct transport *direct_link_new(const char *endpoint);
// The same, but NULL too unless a daemon takes the connection now.
struct transport *direct_link_try(const char *endpoint);
