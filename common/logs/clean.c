#include "common/logs/clean.h"

#include "common/logs/keywords.h"
#include "common/text/characters.h"

enum { ESCAPE = 0x1b, BOM = 0xfeff };

typedef int8_t chars16 __attribute__((vector_size(16)));

static inline chars16 unprintable(const char *text)
{
    chars16 block;
    memcpy(&block, text, sizeof block);
    return (block < ' ') ^ (block == '\t');
}

static bool is_printable_ascii(struct span line)
{
    if (line.size < sizeof(chars16))
        return false;
    const char *last = line.data + line.size - sizeof(chars16);
    chars16 odd = unprintable(last);
    for (const char *at = line.data; at < last; at += sizeof(chars16))
        odd |= unprintable(at);
    uint64_t halves[2];
    memcpy(halves, &odd, sizeof halves);
    return !(halves[0] | halves[1]);
}

// The length of the terminal control sequence at the start of `text`, or 0.
static size_t control_sequence_size(struct span text)
{
    if (*text.data != ESCAPE || !is_one_of(char_at(text, 1), "[("))
        return 0;
    size_t at = 2;
    while (char_at(text, at) >= ' ' && char_at(text, at) < '@')
        at++;
    return MIN(at + 1, text.size);
}

static void normalise(byte_array *text)
{
    size_t size = 0;
    char *normal = utf8_normalise(bytes_span(text), true, &size);
    if (normal) {
        text->count = 0;
        bytes_append(text, (struct span){normal, size});
    }
    free(normal);
}

struct span line_without_colours(struct span line, byte_array *storage)
{
    if (!span_has(line, ESCAPE))
        return line;
    storage->count = 0;
    for (size_t at = 0, size; at < line.size; at += MAX(size, 1))
        if (!(size = control_sequence_size(span_slice(line, at, line.size))))
            ARRAY_PUSH(*storage, line.data[at]);
    return bytes_span(storage);
}

// Its letter in Latin-1 if it is one there, and otherwise some other. So words in any old encoding
// stay whole and distinct.
static void append_stray(byte_array *text, uint8_t byte)
{
    unsigned code = byte >= 0xc0 && (byte & 0xdf) != 0xd7 ? byte : 0x100u + byte;
    ARRAY_PUSH(*text, (char)(0xc0 | code >> 6));
    ARRAY_PUSH(*text, (char)(0x80 | (code & 0x3f)));
}

struct span line_clean(struct span line, byte_array *storage)
{
    if (is_printable_ascii(line))
        return line;
    byte_array plain = {0};
    line = line_without_colours(line, &plain);
    storage->count = 0;
    size_t strays = 0, controls = 0;
    for (const char *at = line.data, *end = at + line.size; at < end;) {
        struct character c = character_at(at, end);
        bool stray = c.code == CODE_STRAY && c.size == 1, control = c.code < ' ' && c.code != '\t';
        strays += stray;
        controls += control;
        if (stray)
            append_stray(storage, (uint8_t)*at);
        else if (c.size == 1)
            ARRAY_PUSH(*storage, (char)(control ? ' ' : *at));
        else if (c.code != BOM)
            bytes_append(storage, (struct span){at, c.size});
        at += c.size;
    }
    ARRAY_FREE(plain);
    if (controls && strays + controls > line.size / 4)
        return span_of("<binary>");
    normalise(storage);
    return bytes_span(storage);
}

struct span line_take(struct span *text)
{
    const char *end = text->size ? memchr(text->data, '\n', text->size) : NULL;
    struct span line = {text->data, end ? (size_t)(end - text->data) : text->size};
    *text = span_slice(*text, line.size + 1, text->size);
    line.size -= span_ends_with(line, "\r");
    return line;
}

struct span line_trim(struct span line)
{
    while (is_one_of(char_at(line, 0), " \t"))
        line = span_slice(line, 1, line.size);
    while (is_one_of(char_at(line, line.size - 1), " \t"))
        line.size--;
    return line;
}
