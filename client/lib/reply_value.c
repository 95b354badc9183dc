#include <math.h>

#include "client/lib/reply_value.h"
#include "proto/codec/unpack.h"

enum nextsym_type nextsym_type_of(const nextsym_value *value)
{
    switch (value ? value_object(value)->type : MSGPACK_OBJECT_NIL) {
    case MSGPACK_OBJECT_BOOLEAN:
        return NEXTSYM_BOOL;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return NEXTSYM_INT;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return NEXTSYM_REAL;
    case MSGPACK_OBJECT_STR:
    case MSGPACK_OBJECT_BIN:
        return NEXTSYM_TEXT;
    case MSGPACK_OBJECT_ARRAY:
        return NEXTSYM_ARRAY;
    case MSGPACK_OBJECT_MAP:
        return NEXTSYM_MAP;
    default:
        return NEXTSYM_NIL;
    }
}

const nextsym_value *nextsym_get(const nextsym_value *map, const char *key)
{
    return object_value(object_get(value_object(map), key));
}

size_t nextsym_size(const nextsym_value *value)
{
    struct span text = {0};
    if (nextsym_type_of(value) == NEXTSYM_ARRAY)
        return value_object(value)->via.array.size;
    if (nextsym_type_of(value) == NEXTSYM_MAP)
        return value_object(value)->via.map.size;
    return value && object_span(value_object(value), &text) ? text.size : 0;
}

const nextsym_value *nextsym_at(const nextsym_value *value, size_t index)
{
    if (index >= nextsym_size(value) || nextsym_type_of(value) == NEXTSYM_TEXT)
        return NULL;
    const msgpack_object *object = value_object(value);
    return object_value(object->type == MSGPACK_OBJECT_MAP ? &object->via.map.ptr[index].val
                                                           : &object->via.array.ptr[index]);
}

const nextsym_value *nextsym_key_at(const nextsym_value *map, size_t index)
{
    if (nextsym_type_of(map) != NEXTSYM_MAP || index >= nextsym_size(map))
        return NULL;
    return object_value(&value_object(map)->via.map.ptr[index].key);
}

bool nextsym_bool(const nextsym_value *value)
{
    return nextsym_type_of(value) == NEXTSYM_BOOL && value_object(value)->via.boolean;
}

int64_t nextsym_int(const nextsym_value *value)
{
    return nextsym_type_of(value) == NEXTSYM_INT ? value_object(value)->via.i64 : 0;
}

double nextsym_real(const nextsym_value *value)
{
    double number = NAN;
    if (value)
        object_number(value_object(value), &number);
    return number;
}

const char *nextsym_text(const nextsym_value *value)
{
    struct span text;
    if (!value || !object_span(value_object(value), &text) || text.size == 0)
        return "";
    // The frame is our own copy. The byte after a text is the header of the next value, which has
    // been read already, or else the spare one.
    ((char *)text.data)[text.size] = '\0';
    return text.data;
}
