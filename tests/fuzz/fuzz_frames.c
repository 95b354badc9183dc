// A list of the pieces in which a stream arrives. They must give the messages that the whole stream
// holds, as read plainly here.
#include "proto/codec/frames.h"
#include "tests/fuzz/fuzzing.h"

enum { MOST_BYTES = 300 };

// A message that is too large is noted by its size alone.
static void note(struct writer *messages, struct span message)
{
    write_uint(messages, message.size);
    if (message.size <= MOST_BYTES)
        write_raw(messages, message);
}

static void read_whole(struct span stream, struct writer *messages)
{
    while (stream.size >= FRAME_HEAD_BYTES) {
        size_t size = 0;
        for (size_t i = 0; i < FRAME_HEAD_BYTES; i++)
            size = size << 8 | (uint8_t)stream.data[i];
        if (size <= MOST_BYTES && size > stream.size - FRAME_HEAD_BYTES)
            return;
        note(messages, (struct span){stream.data + FRAME_HEAD_BYTES, size});
        stream = span_slice(stream, FRAME_HEAD_BYTES + size, SIZE_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame_reader reader = {0};
    struct writer found = {0}, expected = {0};
    byte_array stream = {0};
    for (struct span input = {(const char *)data, size}, piece; piece_next(&input, &piece);) {
        bytes_append(&stream, piece);
        // A copy of just that size, so that a read past its end, or after its time, is caught.
        char *copy = mem_copy(piece.data, piece.size, 1);
        struct span rest = {copy, piece.size}, message;
        while (frame_next(&reader, &rest, MOST_BYTES, &message) != FRAME_NONE)
            note(&found, message);
        REQUIRE(rest.size == 0 && frame_pending(&reader) <= MOST_BYTES);
        free(copy);
    }
    read_whole(bytes_span(&stream), &expected);
    REQUIRE(span_equal(bytes_span(&found.bytes), bytes_span(&expected.bytes)));
    frame_reader_free(&reader);
    ARRAY_FREE(found.bytes);
    ARRAY_FREE(expected.bytes);
    ARRAY_FREE(stream);
    return 0;
}
