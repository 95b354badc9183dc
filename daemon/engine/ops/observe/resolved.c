#include "daemon/engine/ops/observe/resolved.h"

enum { VERSION = 1 };

void resolved_write(struct resolved resolved, struct writer *writer)
{
    if (!resolved.symbols && !resolved.stream)
        return;
    write_section(writer, "observe", VERSION);
    write_uint(writer, resolved.applied);
    write_uint(writer, resolved.slice);
    write_uint(writer, resolved.symbols != NULL);
    if (resolved.symbols) {
        write_uint(writer, resolved.symbols->tokens.count);
        ARRAY_EACH (token, resolved.symbols->tokens) {
            write_span(writer, token_text(*token)); // which is empty for the end of a sequence
            write_uint(writer, token->line);
        }
    }
    if (resolved.stream)
        stream_save_progress(resolved.stream, writer);
}

static void read_symbols(struct reader *reader, struct token_list *symbols)
{
    bool open = false;
    for (size_t left = read_count(reader, 2); left; left--) {
        struct span text = read_span(reader);
        uint32_t line = read_below(reader, UINT64_MAX);
        if (!reader_require(reader, text.size <= MAX_SYMBOL_BYTES && (open || text.size)))
            break;
        open = text.size;
        ARRAY_PUSH(symbols->tokens,
                   (struct token){open ? text.data : NULL, (uint32_t)text.size, line});
    }
}

struct resolved resolved_read(struct reader *reader, struct token_list *symbols)
{
    struct resolved resolved = {0};
    if (!reader->rest.size)
        return resolved;
    read_section(reader, "observe", VERSION);
    resolved.applied = read_below(reader, UINT32_MAX);
    resolved.slice = read_below(reader, UINT32_MAX);
    reader_require(reader, !resolved.applied == !resolved.slice);
    if (read_bool(reader)) {
        read_symbols(reader, symbols);
        resolved.symbols = symbols;
    }
    return resolved;
}

void resolved_read_stream(struct reader *reader, struct stream *stream)
{
    if (!reader->rest.size)
        return;
    stream_load_progress(stream, reader);
    // The stream then starts afresh, and the request is still applied.
    if (reader->failed)
        stream_reset(stream);
    stream->paused = false;
}
