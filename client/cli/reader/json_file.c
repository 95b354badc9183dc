#include "client/cli/reader/json_file.h"

#include <jansson.h>

#include "client/cli/reader/input_file.h"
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
