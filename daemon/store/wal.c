#include "daemon/store/wal.h"

#include <unistd.h>

#include "common/base/storage_format.h"

// Larger pieces go to the file without a copy.
enum { BUFFER_BYTES = 64 << 10 };

int wal_create(const struct folder *folder, uint64_t generation, struct status *status)
{
    struct file file = {FILE_LOG, generation};
    int draft = folder_draft(folder, FILE_LOG, status);
    if (draft < 0)
        return -1;
    if ((file_header_write(draft, FILE_LOG, (struct file_header){.format = STORAGE_FORMAT}) ||
         folder_fail(folder, "write", file, status)) &&
        folder_publish(folder, draft, file, status))
        return draft;
    close(draft);
    folder_discard(folder, FILE_LOG);
    return -1;
}

static bool wal_write(struct wal *wal, struct span bytes)
{
    if (!file_write(wal->file, bytes, HEADER_BYTES + wal->written - wal->start))
        return false;
    wal->written += bytes.size;
    return true;
}

bool wal_flush(struct wal *wal)
{
    struct span bytes = bytes_span(&wal->buffer);
    wal->buffer.count = 0;
    return wal_write(wal, bytes);
}

static bool wal_put(struct wal *wal, struct span piece)
{
    if (wal->buffer.count + piece.size > BUFFER_BYTES && !wal_flush(wal))
        return false;
    if (piece.size > BUFFER_BYTES)
        return wal_write(wal, piece);
    bytes_append(&wal->buffer, piece);
    return true;
}

bool wal_append(struct wal *wal, struct span head, struct span body)
{
    framer_begin(&wal->framer, wal->appended);
    framer_add(&wal->framer, head);
    framer_add(&wal->framer, body);
    wal->appended += FRAME_BYTES + head.size + body.size;
    wal->used = true;
    return wal_put(wal, framer_finish(&wal->framer)) && wal_put(wal, head) && wal_put(wal, body);
}

void wal_close(struct wal *wal)
{
    if (wal->file >= 0)
        close(wal->file);
    ARRAY_FREE(wal->buffer);
    framer_free(&wal->framer);
}
