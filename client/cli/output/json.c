#include "client/cli/output/json.h"

#include <math.h>
#include <unistr.h>

#include "client/cli/output/format.h"
#include "client/lib/reply_value.h"

static void append_byte_list(byte_array *json, struct span text)
{
    for (size_t i = 0; i < text.size; i++) {
        ARRAY_PUSH(*json, i ? ',' : '[');
        format_int(json, (uint8_t)text.data[i]);
    }
    ARRAY_PUSH(*json, ']');
}

void json_append_text(byte_array *json, struct span text)
{
    if (!text_is_plain(text) && u8_check((const uint8_t *)text.data, text.size)) {
        append_byte_list(json, text);
        return;
    }
    ARRAY_PUSH(*json, '"');
    format_escaped(json, text, ESCAPE_JSON);
    ARRAY_PUSH(*json, '"');
}

void json_append_real(byte_array *json, double number)
{
    if (isfinite(number))
        format_exact(json, number);
    else
        bytes_append(json, span_of("null"));
}

// NOLINTNEXTLINE(misc-no-recursion): msgpack-c bounds the depth.
void json_append_value(byte_array *json, const nextsym_value *value)
{
    enum nextsym_type type = nextsym_type_of(value);
    if (type == NEXTSYM_TEXT) {
        json_append_text(json, value_span(value));
    } else if (type == NEXTSYM_INT) {
        format_int(json, nextsym_int(value));
    } else if (type == NEXTSYM_BOOL) {
        bytes_append(json, span_of(nextsym_bool(value) ? "true" : "false"));
    } else if (type == NEXTSYM_REAL || type == NEXTSYM_NIL) {
        json_append_real(json, nextsym_real(value));
    } else {
        ARRAY_PUSH(*json, type == NEXTSYM_MAP ? '{' : '[');
        for (size_t i = 0; i < nextsym_size(value); i++) {
            bytes_append(json, span_of(i ? "," : ""));
            if (type == NEXTSYM_MAP) {
                json_append_text(json, value_span(nextsym_key_at(value, i)));
                ARRAY_PUSH(*json, ':');
            }
            json_append_value(json, nextsym_at(value, i));
        }
        ARRAY_PUSH(*json, type == NEXTSYM_MAP ? '}' : ']');
    }
}
