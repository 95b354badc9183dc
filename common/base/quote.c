#include "common/base/quote.h"

#include <stdio.h>
#include <unistr.h>

struct quoted quote(struct span text)
{
    struct quoted quoted = {"\""};
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t at = 0;
    char *out = quoted.text + 1;
    while (at < text.size && out < quoted.text + sizeof quoted.text - sizeof "\\x00...\"") {
        ucs4_t character = 0;
        int size = u8_mbtoucr(&character, bytes + at, text.size - at);
        if (size < 0 || character_is_control(character)) {
            out += snprintf(out, sizeof "\\x00", "\\x%02x", bytes[at++]);
        } else {
            out = mempcpy(out, bytes + at, (size_t)size);
            at += (size_t)size;
        }
    }
    snprintf(out, sizeof "...\"", "%s\"", at < text.size ? "..." : "");
    return quoted;
}
