// Text as files hold it: its encoding, its byte-order mark and its line ends.
#pragma once

#include <stdint.h>

#include "common/base/span.h"
#include "common/base/status.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

// The text after any byte-order mark.
struct span text_skip_mark(struct span text);
// Line ends in `text`: LF, CRLF or CR. `before` is the byte that came before it, or 0.
uint64_t text_count_lines(struct span text, char before);

// The size of the first line, or of all the text. It looks a stretch at a time, so that a file with
// only one kind of line end is not searched to its end for the other.
static inline size_t text_line_size(struct span text)
{
    enum { STRETCH = 1024 };
    for (size_t at = 0; at < text.size; at += STRETCH) {
        struct span part = span_slice(text, at, STRETCH);
        const char *feed = memchr(part.data, '\n', part.size);
        const char *end = memchr(part.data, '\r', feed ? (size_t)(feed - part.data) : part.size);
        if (end || feed)
            return (size_t)((end ? end : feed) - text.data);
    }
    return text.size;
}

// Refuses UTF-16 and UTF-32, which may pass for UTF-8 full of NULs. `text` starts an input, on
// `line`. A stray byte alone is never refused.
bool charset_check_start(struct span text, uint32_t line, struct status *status);
// Refuses text on `line` that stops being UTF-8 where `fault` starts. Returns false.
bool charset_refuse(struct span fault, uint32_t line, struct status *status);
