// The transport to an engine in this process. Requests run within `send`, but for work that may
// take seconds: that gets a thread, so that `receive` can be woken and the request cancelled.
#pragma once

#include "client/lib/transport.h"

// On a state folder, or with NULL in memory only. NULL on failure. `until_exit` is for one command:
// its timers run only while it waits, and closing leaves the engine for the process's exit to free.
struct transport *engine_link_open(const char *folder, bool until_exit, struct status *status);
// `on_timer` gets the packed reply of each timer; NULL stops that.
void engine_link_on_timer(struct transport *transport,
                          void (*on_timer)(void *context, struct span reply), void *context);
