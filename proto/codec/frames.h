// Messages on a stream socket: each comes after its size, in four bytes, high byte first.
#pragma once

#include "proto/codec/pack.h"

enum { FRAME_HEAD_BYTES = 4 };

// Appends a message, of under 4 GiB, with its size.
void frame_write(struct packer *stream, struct span message);
// Appends only the size.
void frame_write_head(struct packer *stream, size_t size);

// Cuts a stream, which may come in pieces of any size, into messages. Zeroed, it is at the start.
struct frame_reader {
    struct packer held; // the start of a message that came in several pieces
    bool given;         // that is whole, and the caller has had it
    size_t skipping;    // bytes that are left of a message that was too large
};

enum frame_event {
    FRAME_NONE,      // all of the input is taken
    FRAME_WHOLE,     // `message` is valid until the next call, as long as the input is
    FRAME_TOO_LARGE, // only the `size` of `message` is set, and its bytes will be skipped
    FRAME_NO_MEMORY,
};

enum frame_event frame_next(struct frame_reader *reader, struct span *input, size_t most,
                            struct span *message);
// The size of the message that it has the start of; 0 if that is not known.
size_t frame_pending(const struct frame_reader *reader);
void frame_reader_free(struct frame_reader *reader);
