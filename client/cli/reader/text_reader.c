// Plain text. The model's tokenizer finds its symbols, so it is only cut.
#include "client/cli/reader/reader.h"

enum { PART_OF_LINE_BYTES = 32 << 10 };

// Up to the last line end; or all of it, if it has none and is at least `longest` bytes.
static size_t cut_at_line_end(struct span text, size_t longest)
{
    const char *end = memrchr(text.data, '\n', text.size);
    if (!end)
        end = memrchr(text.data, '\r', text.size);
    if (end)
        return (size_t)(end + 1 - text.data);
    return text.size < longest ? 0 : text.size;
}

static size_t cut_text(const struct input_reader *reader, struct span text, bool blocked)
{
    return reader->file.ended || blocked ? text.size : cut_at_line_end(text, PART_OF_LINE_BYTES);
}

static size_t cut_whole_lines(const struct input_reader *reader, struct span text, bool blocked)
{
    (void)blocked;
    return reader->file.ended ? text.size : cut_at_line_end(text, LONG_LINE_BYTES);
}

const struct input_format text_format = {.cut = cut_text};
const struct input_format unended_text_format = {.cut = cut_text, .drops_last_line_ends = true};
const struct input_format whole_lines_format = {.cut = cut_whole_lines};
