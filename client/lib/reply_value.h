// Reading the values of a reply, beyond what the public header offers.
#pragma once

#include <msgpack.h>

#include "common/base/span.h"
#include "nextsym.h"

// A nextsym_value is a msgpack_object under another name.
static inline const msgpack_object *value_object(const nextsym_value *value)
{
    return (const msgpack_object *)value;
}

static inline const nextsym_value *object_value(const msgpack_object *object)
{
    return (const nextsym_value *)object;
}

static inline struct span value_span(const nextsym_value *value)
{
    const msgpack_object *object = value_object(value);
    if (object && object->type == MSGPACK_OBJECT_STR)
        return (struct span){object->via.str.size ? object->via.str.ptr : "", object->via.str.size};
    return (struct span){nextsym_text(value), nextsym_size(value)};
}

// Declares `item`, which walks an array. NULL is an empty one.
#define VALUE_EACH(item, array)                                                                    \
    for (const nextsym_value *item##_array = (array), *(item) = nextsym_at(item##_array, 0);       \
         (item); (item) = value_next(item##_array, item))

static inline const nextsym_value *value_next(const nextsym_value *array, const nextsym_value *item)
{
    const msgpack_object_array *items = &value_object(array)->via.array;
    const msgpack_object *next = value_object(item) + 1;
    return next < items->ptr + items->size ? object_value(next) : NULL;
}
