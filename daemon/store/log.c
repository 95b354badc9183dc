#include "log.h"

#include <unistd.h>

// Larger pieces go to the file without a copy.
enum { BUFFER_BYTES = 64 << 10 };

int log_create(const struct folder *folder, uint64_t generation, struct status *status)
{
    struct file file = {FILE_LOG, generation};
    int draft = folder_draft(folder, FILE_LOG, status);
    if (draft < 0)
        return -1;
    if ((file_header_write(draft, FILE_LOG, (struct file_header){0}) ||
         folder_fail(folder, "write", file, status)) &&
        folder_publish(folder, draft, file, status))
        return draft;
    close(draft);
    folder_discard(folder, FILE_LOG);
    return -1;
}

static bool log_write(struct log *log, struct span bytes)
{
    if (!file_write(log->file, bytes, HEADER_BYTES + log->written - log->start))
        return false;
    log->written += bytes.size;
    return true;
}

bool log_flush(struct log *log)
{
    struct span bytes = bytes_span(&log->buffer);
    log->buffer.count = 0;
    return log_write(log, bytes);
}

static bool log_put(struct log *log, struct span piece)
{
    if (log->buffer.count + piece.size > BUFFER_BYTES && !log_flush(log))
        return false;
    if (piece.size > BUFFER_BYTES)
        return log_write(log, piece);
    bytes_append(&log->buffer, piece);
    return true;
}

bool log_append(struct log *log, struct span head, struct span body)
{
    framer_begin(&log->framer, log->appended);
    framer_add(&log->framer, head);
    framer_add(&log->framer, body);
    log->appended += FRAME_BYTES + head.size + body.size;
    log->used = true;
    return log_put(log, framer_finish(&log->framer)) && log_put(log, head) && log_put(log, body);
}

void log_close(struct log *log)
{
    if (log->file >= 0)
        close(log->file);
    ARRAY_FREE(log->buffer);
    framer_free(&log->framer);
}
