#include <math.h>

#include "client/lib/reply_value.h"
#include "proto/codec/packed.h"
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
    case MSGPACK_OBJECT_EXT:
        return NEXTSYM_PACKED;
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
    if (nextsym_type_of(value) == NEXTSYM_PACKED)
        return object_items(value_object(value)).count;
    return value && object_span(value_object(value), &text) ? text.size : 0;
}

const nextsym_value *nextsym_at(const nextsym_value *value, size_t index)
{
    enum nextsym_type type = nextsym_type_of(value);
    if ((type != NEXTSYM_ARRAY && type != NEXTSYM_MAP) || index >= nextsym_size(value))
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

size_t nextsym_uints(const nextsym_value *array, uint32_t *items, size_t room)
{
    struct items all = array ? object_items(value_object(array)) : (struct items){0};
    size_t count = 0;
    for (; count < all.count && count < room; count++) {
        msgpack_object item = items_at(&all, count);
        if (item.type != MSGPACK_OBJECT_POSITIVE_INTEGER || item.via.u64 > UINT32_MAX)
            break;
        items[count] = (uint32_t)item.via.u64;
    }
    return count;
}

size_t nextsym_reals(const nextsym_value *array, double *items, size_t room)
{
    struct items all = array ? object_items(value_object(array)) : (struct items){0};
    size_t count = 0;
    for (; count < all.count && count < room; count++) {
        msgpack_object item = items_at(&all, count);
        if (!object_number(&item, &items[count]))
            break;
    }
    return count;
}
