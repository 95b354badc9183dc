#include "common/text/charset.h"

#include "common/text/characters.h"

// The first lines, in which wide text is sure to have a space or line end, and so a NUL.
enum { OPENING_BYTES = 1024 };

static const struct wide_charset {
    const char *name, *name_if_marked;
    struct span mark;
    size_t unit, low_byte;
} wide_charsets[] = {
    {"UTF-32LE", "UTF-32", {"\xFF\xFE\0\0", 4}, 4, 0},
    {"UTF-32BE", "UTF-32", {"\0\0\xFE\xFF", 4}, 4, 3},
    {"UTF-16LE", "UTF-16", {"\xFF\xFE", 2}, 2, 0},
    {"UTF-16BE", "UTF-16", {"\xFE\xFF", 2}, 2, 1},
};

// Whether it opens with four characters of Latin text, each one byte padded with NULs.
static bool is_padded(struct span text, const struct wide_charset *charset)
{
    size_t size = 4 * charset->unit;
    if (text.size < size)
        return false;
    for (size_t i = 0; i < size; i++)
        if ((text.data[i] != 0) != (i % charset->unit == charset->low_byte))
            return false;
    return true;
}

static bool refuse_as(const char *name, uint32_t line, struct status *status)
{
    return FAIL(status, BAD_REQUEST,
                "line %u is not UTF-8: it looks like %s; save it as UTF-8, or pass --encoding %s",
                line, name, name);
}

bool charset_check_start(struct span text, uint32_t line, struct status *status)
{
    if (!text.size || !memchr(text.data, 0, MIN(text.size, OPENING_BYTES)))
        return true;
    for (size_t i = 0; i < COUNT_OF(wide_charsets); i++) {
        const struct wide_charset *charset = &wide_charsets[i];
        if (span_starts_with(text, charset->mark))
            return refuse_as(charset->name_if_marked, line, status);
        if (is_padded(text, charset))
            return refuse_as(charset->name, line, status);
    }
    return true;
}

bool charset_refuse(struct span fault, uint32_t line, struct status *status)
{
    if (span_starts_with(fault, span_of("\xFF\xFE")) ||
        span_starts_with(fault, span_of("\xFE\xFF")))
        return refuse_as("UTF-16", line, status);
    bool cut = utf8_unfinished_size(fault) == fault.size;
    return FAIL(status, BAD_REQUEST,
                "line %u is not UTF-8 (byte 0x%02X): it may be %sin an older encoding, such as "
                "Latin-1 or Windows-1252; save it as UTF-8, or name its own, as in --encoding "
                "WINDOWS-1252 (binary data needs --tokens bytes)",
                line, (uint8_t)fault.data[0], cut ? "cut short, or " : "");
}

struct span text_skip_mark(struct span text)
{
    struct span mark = span_of(BYTE_ORDER_MARK);
    return span_starts_with(text, mark) ? span_slice(text, mark.size, SIZE_MAX) : text;
}

static uint8_t ends_line(char before, char byte)
{
    return (uint8_t)((byte == '\r') | ((byte == '\n') & (before != '\r')));
}

uint64_t text_count_lines(struct span text, char before)
{
    uint64_t lines = text.size ? ends_line(before, text.data[0]) : 0;
    // Counting in bytes, a block at a time, lets the compiler use whole vectors.
    for (size_t at = 1; at < text.size;) {
        uint8_t count = 0;
        for (size_t end = MIN(at + 240, text.size); at < end; at++)
            count += ends_line(text.data[at - 1], text.data[at]);
        lines += count;
    }
    return lines;
}
