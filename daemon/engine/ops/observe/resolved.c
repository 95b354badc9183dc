#include "daemon/engine/ops/observe/resolved.h"

enum { VERSION = 1 };

void resolved_write(const struct token_list *symbols, const struct stream *resumed,
                    struct writer *writer)
{
    if (!symbols && !resumed)
        return;
    write_section(writer, "observe", VERSION);
    write_uint(writer, symbols != NULL);
    if (symbols) {
        write_uint(writer, symbols->tokens.count);
        ARRAY_EACH (token, symbols->tokens) {
            write_span(writer, token_text(*token)); // which is empty for the end of a sequence
            write_uint(writer, token->line);
        }
    }
    if (resumed)
        stream_save_progress(resumed, writer);
}

bool resolved_read_symbols(struct reader *reader, struct token_list *symbols)
{
    if (!reader->rest.size || !read_section(reader, "observe", VERSION) || !read_bool(reader))
        return false;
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
    return true;
}

void resolved_read_progress(struct reader *reader, struct stream *stream)
{
    if (!reader->rest.size)
        return;
    stream_load_progress(stream, reader);
    // Only counts of symbols and lines are lost this way, so the request is still applied.
    if (reader->failed)
        stream_reset(stream);
    stream->paused = false;
}
