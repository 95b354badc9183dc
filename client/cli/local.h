// The transport to an engine in this process.
#pragma once

#include "client/lib/transport.h"

// On a state folder, or with NULL in memory only. NULL on failure.
struct transport *local_open(const char *folder, struct status *status);
// Timers run while `receive` waits. `on_timer` gets the packed reply of each; NULL stops that.
void local_on_timer(struct transport *transport, void (*on_timer)(void *context, struct span reply),
                    void *context);
