// Messages on their way from the stream to the daemon.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

// A message's place in its stream. The time tells it from that of a stream made anew.
struct position {
    uint64_t seq; // from 1; 0 is before any message
    int64_t time;
};

struct message {
    struct position position;
    size_t start, size; // in the batch's text
};

struct batch {
    ARRAY(struct message) messages;
    byte_array text;
};

static inline void batch_add(struct batch *batch, struct position position, struct span text)
{
    size_t start = batch->text.count;
    bytes_append(&batch->text, text);
    ARRAY_PUSH(batch->messages, (struct message){position, start, text.size});
}
