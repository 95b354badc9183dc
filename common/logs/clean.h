// A log line as its reader would see it.
#pragma once

#include "common/base/mem.h"

// These give `line` itself, or keep the result in `storage`.
struct span line_without_colours(struct span line, byte_array *storage);
// Also in NFC, without byte-order marks, with a space for each control character, and with a letter
// for each stray byte. Mostly binary data gives "<binary>".
struct span line_clean(struct span line, byte_array *storage);

// What is past this, in a line or an event, is dropped.
enum { MOST_EVENT_BYTES = 64 << 10 };

static inline void append_bounded(byte_array *bytes, struct span more)
{
    more.size = MIN(more.size, MOST_EVENT_BYTES - bytes->count);
    bytes_append(bytes, more);
}

static inline bool is_blank(struct span line)
{
    size_t at = 0;
    while (at < line.size && (line.data[at] == ' ' || line.data[at] == '\t'))
        at++;
    return at == line.size;
}

// Without the blanks at either end.
struct span line_trim(struct span line);
// Takes the first line off `text`, and returns it without its LF or CRLF.
struct span line_take(struct span *text);
