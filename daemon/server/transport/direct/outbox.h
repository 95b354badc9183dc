// The replies that one connection has still to send. A large one is never copied, since that would
// hold up the loop.
#pragma once

#include "common/base/mem.h"
#include "proto/codec/frames.h"

// Zeroed, it is empty.
struct outbox {
    ARRAY(struct packer) chunks;
    size_t sent; // of the first chunk
};

// Adds a reply as a frame. It may take the bytes, and leave the packer zeroed.
void outbox_add(struct outbox *outbox, struct packer *reply);
// The bytes to send next; empty only if there are none at all.
struct span outbox_next(const struct outbox *outbox);
// Drops the first of those.
void outbox_drop(struct outbox *outbox, size_t size);
void outbox_free(struct outbox *outbox);
