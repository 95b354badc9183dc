// Reading msgpack from a peer that may not be trusted.
#pragma once

#include <msgpack.h>

#include "common/base/quote.h"
#include "common/base/status.h"

// The values in a frame, nested ones included; 0 unless it is exactly one whole value.
size_t unpack_count(struct span frame);
// Unpacks a frame that holds exactly one map. The result points into `frame` and `zone`.
bool unpack_map(struct span frame, msgpack_zone *zone, msgpack_object *map, struct status *status);
// The same, given its `unpack_count`.
bool unpack_counted(struct span frame, size_t count, msgpack_zone *zone, msgpack_object *map,
                    struct status *status);
// Unpacks only one entry of such a map, in little memory. False if it is absent or large.
bool unpack_field(struct span frame, const char *key, msgpack_zone *zone, msgpack_object *value);

// NULL if the key is absent, or `map` is NULL or not a map.
const msgpack_object *object_get(const msgpack_object *map, const char *key);
// Whether it is an integer or a float, and if so its value.
bool object_number(const msgpack_object *object, double *number);

// Whether it is str or bin, and if so its bytes.
static inline bool object_span(const msgpack_object *object, struct span *bytes)
{
    if (object->type == MSGPACK_OBJECT_STR)
        *bytes = (struct span){object->via.str.ptr, object->via.str.size};
    else if (object->type == MSGPACK_OBJECT_BIN)
        *bytes = (struct span){object->via.bin.ptr, object->via.bin.size};
    else
        return false;
    return true;
}

enum { DECIMAL_BYTES = 20 };

// Whether it is a symbol, and if so its bytes. An integer is written into `digits`.
bool object_symbol(const msgpack_object *object, char digits[DECIMAL_BYTES], struct span *symbol);
