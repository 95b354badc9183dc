#include "clean.h"

#include "characters.h"
#include "lexicon.h"

enum { ESCAPE = 0x1b, BOM = 0xfeff };

typedef int8_t chars16 __attribute__((vector_size(16)));

static bool is_printable_ascii(struct span line)
{
    if (line.size < sizeof(chars16))
        return false;
    chars16 block, odd = {0};
    for (size_t at = 0; at < line.size; at += sizeof block) {
        memcpy(&block, line.data + MIN(at, line.size - sizeof block), sizeof block);
        odd |= (block < ' ') & (block != '\t');
    }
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

struct span line_clean(struct span line, byte_array *storage)
{
    if (is_printable_ascii(line))
        return line;
    storage->count = 0;
    size_t strays = 0;
    for (size_t at = 0, size; at < line.size; at += size) {
        struct span rest = span_slice(line, at, line.size);
        if ((size = control_sequence_size(rest)))
            continue;
        ucs4_t c = 0;
        int valid = u8_mbtoucr(&c, (const uint8_t *)rest.data, rest.size);
        size = valid > 0 ? (size_t)valid : 1;
        if (valid <= 0 || (c < ' ' && c != '\t')) {
            strays++;
            ARRAY_PUSH(*storage, '0');

        } else if (c != BOM) {

            ARRAY_APPEND(*storage, rest.data, size);
        }
    }
    if (strays > line.size / 4)
        return span_of("<binary>");
    normalise(storage);
    return bytes_span(storage);
}
