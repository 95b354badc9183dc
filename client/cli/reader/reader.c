#include "client/cli/reader/reader.h"

#include "common/text/charset.h"

bool reader_open(struct input_reader *reader, const struct input_format *format, const char *path,
                 const char *encoding, struct status *status)
{
    struct input_file file;
    bool ok = input_open(&file, path, encoding, status);
    reader_adopt(reader, format, &file);
    return ok;
}

void reader_adopt(struct input_reader *reader, const struct input_format *format,
                  const struct input_file *file)
{
    *reader = (struct input_reader){.format = format, .file = *file, .line = 1};
}

void reader_close(struct input_reader *reader)
{
    input_close(&reader->file);
}

bool reader_fill(struct input_reader *reader, struct status *status)
{
    ARRAY_DROP(reader->file.text, reader->taken);
    reader->taken = 0;
    return input_read(&reader->file, status);
}

struct span reader_pending(const struct input_reader *reader)
{
    struct span text = span_slice(bytes_span(&reader->file.text), reader->taken, SIZE_MAX);
    while (reader->format->drops_last_line_ends && text.size &&
           (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == '\r'))
        text.size--;
    return text;
}

void reader_stop(struct input_reader *reader)
{
    reader->file.text.count = reader->taken = 0;
    reader->file.ended = true;
}

bool reader_cut(const struct input_reader *reader, bool blocked, size_t *size)
{
    const struct input_format *format = reader->format;
    *size = format->cut(reader, reader_pending(reader), blocked);
    if (format->has_backlog && format->has_backlog(reader)) {
        *size = 0;
        return true;
    }
    return *size || (reader->file.ended && !reader->finished);
}

static void count_chunk_lines(struct input_reader *reader, struct chunk *chunk)
{
    struct span text = bytes_span(&chunk->text);
    chunk->first_line = reader->line;
    reader->line += text_count_lines(text, reader->last_byte);
    if (text.size)
        reader->last_byte = text.data[text.size - 1];
    chunk->last_line = reader->line - (reader->last_byte == '\n' || reader->last_byte == '\r');
}

bool reader_take(struct input_reader *reader, size_t size, struct chunk *chunk,
                 struct status *status)
{
    chunk_free(chunk);
    bytes_append(&chunk->text, span_slice(reader_pending(reader), 0, size));
    reader->taken += size;
    chunk->last = reader->finished = reader->file.ended && !reader_pending(reader).size;
    count_chunk_lines(reader, chunk);
    return !reader->format->parse || reader->format->parse(reader, chunk, status);
}

void format_free(struct input_format *format)
{
    if (format)
        format->free_state(format->state);
}

struct span chunk_keep(struct chunk *chunk, struct span text)
{
    enum { BLOCK_BYTES = 16 << 10 };
    if (!text.size)
        return span_of("");
    if (chunk->room < text.size) {
        chunk->room = MAX(text.size, BLOCK_BYTES);
        chunk->free_space = mem_resize(NULL, chunk->room, 1);
        ARRAY_PUSH(chunk->blocks, chunk->free_space);
    }
    text.data = memcpy(chunk->free_space, text.data, text.size);
    chunk->free_space += text.size;
    chunk->room -= text.size;
    chunk->kept += text.size;
    return text;
}

size_t chunk_bytes(const struct chunk *chunk)
{
    return chunk->text.count + chunk->kept + chunk->values.count * sizeof(double);
}

void chunk_free(struct chunk *chunk)
{
    ARRAY_EACH (block, chunk->blocks)
        free(*block);
    ARRAY_FREE(chunk->blocks);
    ARRAY_FREE(chunk->values);
    ARRAY_FREE(chunk->runs);
    ARRAY_FREE(chunk->text);
    ARRAY_FREE(chunk->records);
    *chunk = (struct chunk){0};
}
