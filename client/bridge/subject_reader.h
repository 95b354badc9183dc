// An ordered consumer of one JetStream subject. It acknowledges nothing and holds no state in the
// cluster: after any trouble it is closed, and opened again at the daemon's checkpoint.
//
// A failure with the code UNAVAILABLE may be temporary. Any other needs the operator.
#pragma once

#include "client/bridge/bridge_options.h"
#include "client/bridge/message_batch.h"
#include "common/base/status.h"

struct subject_reader;

// Gives the messages after `after`. NULL on failure.
struct subject_reader *subject_reader_open(const struct bridge_options *options,
                                           struct position after, struct status *status);
void subject_reader_close(struct subject_reader *reader);
// Waits a little for a message, and adds it with any that have come since. If it adds none, every
// message so far has been given.
bool subject_reader_read(struct subject_reader *reader, struct batch *batch, struct status *status);
