#include "daemon/server/transport/direct/outbox.h"

enum {
    CHUNK_BYTES = 256 << 10,
    KEPT_BYTES = 4 << 10, // a larger buffer is freed once it is sent
};

static struct packer *open_chunk(struct outbox *outbox)
{
    size_t count = outbox->chunks.count;
    if (!count || outbox->chunks.items[count - 1].buffer.size >= CHUNK_BYTES)
        ARRAY_PUSH(outbox->chunks, (struct packer){0});
    return &outbox->chunks.items[outbox->chunks.count - 1];
}

void outbox_add(struct outbox *outbox, struct packer *reply)
{
    struct packer *chunk = open_chunk(outbox);
    bool large = reply->buffer.size >= CHUNK_BYTES;
    if (large)
        frame_write_head(chunk, reply->buffer.size);
    else
        frame_write(chunk, packer_span(reply));
    if (chunk->failed)
        abort();
    if (large) {
        ARRAY_PUSH(outbox->chunks, *reply);
        *reply = (struct packer){0};
    }
}

struct span outbox_next(const struct outbox *outbox)
{
    if (!outbox->chunks.count)
        return span_of("");
    return span_slice(packer_span(outbox->chunks.items), outbox->sent, SIZE_MAX);
}

void outbox_drop(struct outbox *outbox, size_t size)
{
    struct packer *first = outbox->chunks.items;
    outbox->sent += size;
    if (outbox->sent < first->buffer.size)
        return;
    outbox->sent = first->buffer.size = 0;
    if (outbox->chunks.count > 1 || first->buffer.alloc > KEPT_BYTES) {
        packer_free(first);
        ARRAY_DROP(outbox->chunks, 1);
    }
}

void outbox_free(struct outbox *outbox)
{
    ARRAY_EACH (chunk, outbox->chunks)
        packer_free(chunk);
    ARRAY_FREE(outbox->chunks);
}
