#include "proto/codec/request.h"

#include <stdio.h>
#include <unistr.h>

#include "proto/codec/packed.h"

static const size_t offsets[FIELD_COUNT] = {
#define X(name, type, least, most) offsetof(struct request, name),
    FIELDS(X)
#undef X
};

static void *member(struct request *request, enum field field)
{
    return (char *)request + offsets[field];
}

static bool wrong_type(enum field field, const char *wanted, struct status *status)
{
    return FAIL(status, BAD_REQUEST, "`%s` must be %s", field_specs[field].name, wanted);
}

static bool check_range(enum field field, double value, const char *unit, struct status *status)
{
    const struct field_spec *spec = &field_specs[field];
    if (value >= spec->least && value <= spec->most)
        return true;
    bool past_limit = value > spec->most && spec->type != TYPE_REAL;
    status_set(status, past_limit ? STATUS_TOO_LARGE : STATUS_BAD_REQUEST,
               "`%s` must be from %.16g to %.16g%s, not %.16g", spec->name, spec->least, spec->most,
               unit, value);
    return false;
}

static bool parse_int(enum field field, const msgpack_object *object, int64_t *value,
                      struct status *status)
{
    double number = 0;
    if (object->type != MSGPACK_OBJECT_POSITIVE_INTEGER &&
        object->type != MSGPACK_OBJECT_NEGATIVE_INTEGER)
        return wrong_type(field, "an integer", status);
    object_number(object, &number);
    *value = object->via.i64;
    return check_range(field, number, "", status);
}

static bool parse_choice(enum field field, const msgpack_object *object, int64_t *value,
                         struct status *status)
{
    const char *const *choices = field_choices(field);
    struct span text = {0};
    object_span(object, &text);
    for (*value = 0; choices[*value]; ++*value)
        if (span_equal(text, span_of(choices[*value])))
            return true;
    char wanted[128] = "one of";
    for (size_t i = 0; choices[i]; i++)
        snprintf(wanted + strlen(wanted), sizeof wanted - strlen(wanted), "%s %s", i ? "," : "",
                 choices[i]);
    return wrong_type(field, wanted, status);
}

static bool is_printable(struct span text)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    for (size_t at = 0; at < text.size;) {
        ucs4_t character = bytes[at];
        int size = character < 0x80 ? 1 : u8_mbtoucr(&character, bytes + at, text.size - at);
        if (size < 0 || character_is_control(character))
            return false;
        at += (size_t)size;
    }
    return true;
}

static bool parse_text(enum field field, const msgpack_object *object, struct span *text,
                       struct status *status)
{
    if (!object_span(object, text))
        return wrong_type(field, "a string", status);
    if (!check_range(field, (double)text->size, " bytes long", status))
        return false;
    return field_specs[field].type != TYPE_NAME || is_printable(*text) ||
           wrong_type(field, "UTF-8 without control characters", status);
}

// The types that stay msgpack objects.
static bool check_object(enum field field, const msgpack_object *object, struct status *status)
{
    char digits[DECIMAL_BYTES];
    struct span text;
    switch (field_specs[field].type) {
    case TYPE_SYMBOL:
        return object_symbol(object, digits, &text) ||
               wrong_type(field, "a string or an integer", status);
    case TYPE_MAP:
        return object->type == MSGPACK_OBJECT_MAP || wrong_type(field, "a map", status);
    case TYPE_ITEMS:
        return object_has_items(object) ||
               wrong_type(field, "an array, or a packed array of whole rows", status);
    case TYPE_CONTEXT:
        return object_has_items(object) || object_span(object, &text) ||
               wrong_type(field, "an array of symbols, or text", status);
    default:
        return object->type == MSGPACK_OBJECT_ARRAY || wrong_type(field, "an array", status);
    }
}

static bool parse_value(enum field field, const msgpack_object *object, void *value,
                        struct status *status)
{
    switch (field_specs[field].type) {
    case TYPE_BOOL:
        if (object->type != MSGPACK_OBJECT_BOOLEAN)
            return wrong_type(field, "true or false", status);
        *(bool *)value = object->via.boolean;
        return true;
    case TYPE_INT:
        return parse_int(field, object, value, status);
    case TYPE_REAL:
        return object_number(object, value) ? check_range(field, *(double *)value, "", status)
                                            : wrong_type(field, "a number", status);
    case TYPE_CHOICE:
        return parse_choice(field, object, value, status);
    case TYPE_NAME:
    case TYPE_TEXT:
        return parse_text(field, object, value, status);
    default:
        *(const msgpack_object **)value = object;
        return check_object(field, object, status);
    }
}

static bool parse_entry(const msgpack_object_kv *entry, struct request *request,
                        struct status *status)
{
    struct span name;
    if (!object_span(&entry->key, &name))
        return FAIL(status, BAD_REQUEST, "the names of fields must be strings");
    if (span_equal(name, span_of("op")) || span_equal(name, span_of("id")))
        return true;
    const struct param *param = op_param(request->op, name);
    if (!param)
        return FAIL(status, BAD_REQUEST, "`%s` has no field %s; nextsym-protocol(7) lists them",
                    op_specs[request->op].name, quote(name).text);
    if (entry->val.type == MSGPACK_OBJECT_NIL)
        return true;
    if (request->given[param->field])
        return FAIL(status, BAD_REQUEST, "the field %s is given twice", quote(name).text);
    request->given[param->field] = true;
    if (param->field == FIELD_checkpoint && !object_span(&entry->val, &request->checkpoint))
        return object_symbol(&entry->val, request->checkpoint_digits, &request->checkpoint) ||
               wrong_type(FIELD_checkpoint, "a string or an integer", status);
    return parse_value(param->field, &entry->val, member(request, param->field), status);
}

static bool fill_defaults(struct request *request, struct status *status)
{
    const struct op_spec *op = &op_specs[request->op];
    for (const struct param *param = op->params; param->help; param++) {
        const struct field_spec *spec = &field_specs[param->field];
        void *value = member(request, param->field);
        if (request->given[param->field])
            continue;
        if (param->need == NEED_REQUIRED)
            return FAIL(status, BAD_REQUEST, "`%s` needs the field `%s`", op->name, spec->name);
        if (spec->type == TYPE_BOOL)
            *(bool *)value = param->fallback != 0;
        else if (spec->type == TYPE_REAL)
            *(double *)value = param->fallback;
        else if (spec->type == TYPE_TEXT || spec->type == TYPE_NAME)
            *(struct span *)value = span_of("");
        else if (spec->type == TYPE_INT || spec->type == TYPE_CHOICE)
            *(int64_t *)value = (int64_t)param->fallback;
    }
    return true;
}

bool request_parse(const msgpack_object *map, bool trusted, struct request *request,
                   struct status *status)
{
    *request = (struct request){.id = object_get(map, "id")};
    const msgpack_object *op = object_get(map, "op");
    struct span name;
    if (!op || !object_span(op, &name))
        return FAIL(status, BAD_REQUEST, "a request needs `op`, a string such as \"ping\"");
    enum op found = op_find(name);
    if (found == OP_COUNT || (op_specs[found].internal && !trusted))
        return FAIL(status, BAD_REQUEST, "there is no op %s; nextsym-protocol(7) lists them",
                    quote(name).text);
    request->op = found;
    for (uint32_t i = 0; i < map->via.map.size; i++)
        if (!parse_entry(&map->via.map.ptr[i], request, status))
            return false;
    return fill_defaults(request, status);
}
