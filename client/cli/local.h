// The transport to an engine in this process.
#pragma once

#include "client/lib/transport.h"

// On a state folder, or with NULL in memory only. NULL on failure.
struct transport *local_open(const char *folder, struct status *status);
// Timers run while `receive` waits. This hears the packed reply of each; NULL stops that.
void local_on_chore(struct transport *transport, void (*hear)(void *context, struct span reply),
                    void *context);
