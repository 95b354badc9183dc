// The daemon's side. Each request commits its last message's position with its text, so the daemon
// alone knows how far the subject has been learned.
//
// A failure with the code UNAVAILABLE may pass. Any other needs the operator.
#pragma once

#include "client/bridge/batch.h"
#include "client/bridge/settings.h"
#include "common/base/status.h"

struct sink;

// Creates the model if it is missing. NULL on failure.
struct sink *sink_open(const struct settings *settings, struct status *status);
void sink_close(struct sink *sink);
// The last message that is on the daemon's disk.
struct position sink_position(const struct sink *sink);
// A message that the tokenizer refuses is reported and passed over. The batch may be empty.
bool sink_write(struct sink *sink, const struct batch *batch, struct status *status);
