#include "proto/codec/frames.h"

#include <endian.h>
#include <sys/param.h>

void frame_write_head(struct packer *stream, size_t size)
{
    uint32_t head = htobe32((uint32_t)size);
    pack_raw(stream, (struct span){(const char *)&head, sizeof head});
}

void frame_write(struct packer *stream, struct span message)
{
    frame_write_head(stream, message.size);
    pack_raw(stream, message);
}

static size_t size_at(const char *bytes)
{
    uint32_t head;
    memcpy(&head, bytes, sizeof head);
    return be32toh(head);
}

static struct span take(struct span *input, size_t size)
{
    struct span taken = span_slice(*input, 0, size);
    *input = span_slice(*input, size, SIZE_MAX);
    return taken;
}

// Moves input to what is held, and returns whether that then has `size` bytes.
static bool hold(struct frame_reader *reader, struct span *input, size_t size)
{
    size_t held = reader->held.buffer.size;
    if (held < size && input->size)
        pack_raw(&reader->held, take(input, size - held));
    return reader->held.buffer.size >= size;
}

size_t frame_pending(const struct frame_reader *reader)
{
    bool known = !reader->given && reader->held.buffer.size >= FRAME_HEAD_BYTES;
    return known ? size_at(reader->held.buffer.data) : 0;
}

static enum frame_event next_in_pieces(struct frame_reader *reader, struct span *input, size_t most,
                                       struct span *message)
{
    if (!hold(reader, input, FRAME_HEAD_BYTES))
        return reader->held.failed ? FRAME_NO_MEMORY : FRAME_NONE;
    *message = (struct span){NULL, frame_pending(reader)};
    if (message->size > most) {
        reader->skipping = message->size;
        reader->given = true;
        return FRAME_TOO_LARGE;
    }
    if (!hold(reader, input, FRAME_HEAD_BYTES + message->size))
        return reader->held.failed ? FRAME_NO_MEMORY : FRAME_NONE;
    message->data = reader->held.buffer.data + FRAME_HEAD_BYTES;
    reader->given = true;
    return FRAME_WHOLE;
}

enum frame_event frame_next(struct frame_reader *reader, struct span *input, size_t most,
                            struct span *message)
{
    if (reader->given) {
        packer_free(&reader->held);
        reader->given = false;
    }
    reader->skipping -= take(input, reader->skipping).size;
    if (reader->held.buffer.size || input->size < FRAME_HEAD_BYTES ||
        size_at(input->data) > MIN(most, input->size - FRAME_HEAD_BYTES))
        return next_in_pieces(reader, input, most, message);
    size_t size = size_at(take(input, FRAME_HEAD_BYTES).data);
    *message = take(input, size);
    return FRAME_WHOLE;
}

void frame_reader_free(struct frame_reader *reader)
{
    packer_free(&reader->held);
    *reader = (struct frame_reader){0};
}
