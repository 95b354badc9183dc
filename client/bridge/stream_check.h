// What the bridge asks of the stream itself, since a consumer passes over lost messages in silence.
#pragma once

#include <nats/nats.h>

#include "client/bridge/message_batch.h"
#include "common/base/status.h"

// Set `jetstream` and `subject`, and zero the rest.
struct stream_check {
    jsCtx *jetstream;
    const char *subject;
    byte_array name;  // of the stream, with a NUL
    uint64_t checked; // each message up to this one was delivered, is of another subject, or is
                      // reported as lost
};

// Finds the stream. Fails unless it keeps messages by limits, and is the one that had `learned`.
bool stream_check_open(struct stream_check *check, struct position learned, struct status *status);
void stream_check_close(struct stream_check *check);
// Reports the messages that are gone from among those that the batch passed over. An empty batch
// says that the consumer is at the stream's end. `learned` is the last message before the batch.
bool stream_check_batch(struct stream_check *check, struct position learned,
                        const struct batch *batch, struct status *status);
// For a stream in which the learned message's place is taken by another.
bool stream_fail_replaced(struct position learned, struct status *status);
