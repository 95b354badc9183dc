#include "client/cli/reader/lines.h"

#include <stdint.h>
#include <unictype.h>
#include <unistr.h>

#include "common/text/charset.h"

bool text_take_line(struct span *rest, struct span *line)
{
    size_t size = text_line_size(*rest);
    *line = (struct span){rest->data, size};
    struct span end = span_slice(*rest, size, 2);
    *rest = span_slice(*rest, size + 1 + span_equal(end, span_of("\r\n")), SIZE_MAX);
    return end.size && !span_equal(end, span_of("\r"));
}

static bool is_visible_ascii(char byte)
{
    return byte > ' ' && byte <= '~';
}

struct span text_trim(struct span text)
{
    if (text.size && is_visible_ascii(text.data[0]) && is_visible_ascii(text.data[text.size - 1]))
        return text;
    const uint8_t *first = (const uint8_t *)text.data, *end = first + text.size;
    ucs4_t character;
    for (int size; first < end; first += size) {
        size = u8_mbtouc(&character, first, (size_t)(end - first));
        if (!uc_is_property_white_space(character))
            break;
    }
    for (const uint8_t *last; (last = u8_prev(&character, end, first)); end = last)
        if (!uc_is_property_white_space(character))
            break;
    return (struct span){(const char *)first, (size_t)(end - first)};
}
