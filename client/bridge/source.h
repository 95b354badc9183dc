// An ordered consumer of one JetStream subject. It acknowledges nothing and holds no state in the
// cluster: after any trouble it is closed, and opened again at the daemon's checkpoint.
//
// A failure with the code UNAVAILABLE may pass. Any other needs the operator.
#pragma once

#include "client/bridge/batch.h"
#include "client/bridge/settings.h"
#include "common/base/status.h"

struct source;

// Gives the messages after `after`. NULL on failure.
struct source *source_open(const struct settings *settings, struct position after,
                           struct status *status);
void source_close(struct source *source);
// Waits a little for a message, and adds it with any that have come since. If it adds none, every
// message so far has been given.
bool source_read(struct source *source, struct batch *batch, struct status *status);
