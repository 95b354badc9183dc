#include "client/cli/json.h"

#include <jansson.h>
#include <math.h>
#include <unistr.h>

#include "client/cli/cli.h"
#include "client/cli/format.h"
#include "client/cli/input.h"
#include "common/text/charset.h"

// Undoes what `json_append_text` does to a symbol that is not UTF-8.
static bool pack_byte_list(const json_t *list, struct packer *packer)
{
    byte_array bytes = {0};
    size_t index;
    const json_t *item;
    json_array_foreach (list, index, item)
        if (json_is_integer(item) && json_integer_value(item) == (json_integer_value(item) & 0xff))
            ARRAY_PUSH(bytes, (char)json_integer_value(item));
    bool whole = bytes.count && bytes.count == json_array_size(list);
    if (whole)
        pack_bytes(packer, bytes_span(&bytes));
    ARRAY_FREE(bytes);
    return whole;
}

// NOLINTNEXTLINE(misc-no-recursion): Jansson bounds the depth.
static void pack_json(json_t *value, bool names, struct packer *packer)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_object(value)) {
        pack_map(packer, json_object_size(value));
        json_object_foreach (value, key, item) {
            pack_string(packer, key);
            pack_json(item, !strcmp(key, "symbols") || !strcmp(key, "states"), packer);
        }
    } else if (json_is_array(value)) {
        pack_array(packer, json_array_size(value));
        json_array_foreach (value, index, item)
            if (!names || !pack_byte_list(item, packer))
                pack_json(item, false, packer);
    } else if (json_is_string(value)) {
        pack_symbol(packer, (struct span){json_string_value(value), json_string_length(value)});
    } else if (json_is_integer(value)) {
        pack_int(packer, json_integer_value(value));
    } else if (json_is_real(value)) {
        pack_real(packer, json_real_value(value));
    } else if (json_is_boolean(value)) {
        pack_bool(packer, json_is_true(value));
    } else {
        pack_nil(packer);
    }
}

static bool pack_text(struct span text, const char *path, struct packer *packer,
                      struct status *status)
{
    json_error_t error;
    json_t *json =
        json_loadb(text.data, text.size, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
    if (!json)
        return FAIL(status, BAD_REQUEST, "%s: line %d is not valid JSON: %s", path, error.line,
                    error.text);
    pack_json(json, false, packer);
    json_decref(json);
    return true;
}

bool json_pack_file(const char *path, const char *encoding, struct packer *packer,
                    struct status *status)
{
    byte_array text = {0};
    bool ok = input_read_all(path, NULL, &text, status);
    // --encoding is chiefly for the other files, and JSON is UTF-8 as a rule.
    if (ok && !text_check(bytes_span(&text), path, 1, status)) {
        text.count = 0;
        ok = encoding && input_read_all(path, encoding, &text, status);
    }
    ok = ok && pack_text(text_skip_mark(bytes_span(&text)), path, packer, status);
    ARRAY_FREE(text);
    return ok;
}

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
