#include "client/cli/reader/precheck.h"

#include <unistd.h>

#include "common/text/characters.h"

// Keeps each character whole, and each CRLF.
static size_t cut_characters(const struct input_reader *reader, struct span text, bool blocked)
{
    (void)blocked;
    if (reader->file.ended || !text.size)
        return text.size;
    return text.size - (text.data[text.size - 1] == '\r' ? 1 : utf8_unfinished_size(text));
}

static bool check_utf8(struct input_reader *reader, struct chunk *chunk, struct status *status)
{
    return text_check(bytes_span(&chunk->text), reader->file.name, chunk->first_line, status);
}

static const struct input_format utf8_format = {.cut = cut_characters, .parse = check_utf8};

static bool parse_all(struct input_reader *reader, struct status *status)
{
    struct chunk chunk = {0};
    bool ok = true;
    for (size_t size; ok && !reader->finished;)
        ok = reader_cut(reader, false, &size) ? reader_take(reader, size, &chunk, status)
                                              : reader_fill(reader, status);
    chunk_free(&chunk);
    return ok;
}

bool precheck_file(const struct input_format *format, const char *path, const char *encoding,
                   bool needs_utf8, struct status *status)
{
    if (!input_can_reread(path))
        return true;
    if (!format->parse && needs_utf8)
        format = &utf8_format;
    struct input_reader reader;
    bool ok = reader_open(&reader, format, path, encoding, status);
    off_t start = lseek(reader.file.fd, 0, SEEK_CUR); // standard input shares its offset
    ok = ok && reader_fill(&reader, status);
    if (format->parse || reader.file.decompressor)
        ok = ok && parse_all(&reader, status);
    lseek(reader.file.fd, start, SEEK_SET);
    reader_close(&reader);
    return ok;
}
