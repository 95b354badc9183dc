// The daemon's side. Each request commits its last message's position with its text, so the daemon
// alone knows how far the subject has been learned.
//
// A failure with the code UNAVAILABLE may be temporary. Any other needs the operator.
#pragma once

#include "client/bridge/bridge_options.h"
#include "client/bridge/message_batch.h"
#include "common/base/status.h"

struct model_writer;

// Creates the model if it is missing. NULL on failure.
struct model_writer *model_writer_open(const struct bridge_options *options, struct status *status);
void model_writer_close(struct model_writer *writer);
// The last message that is on the daemon's disk.
struct position model_writer_position(const struct model_writer *writer);
// A message that the tokenizer refuses is reported and passed over. The batch may be empty.
bool model_writer_write(struct model_writer *writer, const struct batch *batch,
                        struct status *status);
