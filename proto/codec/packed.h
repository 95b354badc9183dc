// Packed arrays: numbers end to end in one msgpack ext, which is read and written at the speed of
// a copy. docs/protocol.md has the format.
#pragma once

#include "proto/codec/pack.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed arrays are copied as they are");

// The ext's type. That of an integer is its size.
enum packed_type {
    PACKED_UINT8 = 1,
    PACKED_UINT16 = 2,
    PACKED_UINT32 = 4,
    PACKED_INT64 = 8,
    PACKED_REALS = 9, // doubles, after the width of a row as a uint32
};

struct packed {
    enum packed_type type;
    const char *data; // not aligned
    size_t count;     // of numbers
    uint32_t width;   // of a row: 1 for integers
};

static inline size_t packed_item_size(enum packed_type type)
{
    return type == PACKED_REALS ? sizeof(double) : (size_t)type;
}

// Whether it is a well-formed packed array, and if so its parts.
bool object_packed(const msgpack_object *object, struct packed *packed);

// One of its numbers, as if it had been unpacked.
static inline msgpack_object packed_at(const struct packed *packed, size_t index)
{
    msgpack_object item = {MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = 0}};
    if (packed->type == PACKED_UINT8) {
        item.via.u64 = (uint8_t)packed->data[index];
    } else if (packed->type == PACKED_UINT16) {
        uint16_t number;
        memcpy(&number, packed->data + index * sizeof number, sizeof number);
        item.via.u64 = number;
    } else if (packed->type == PACKED_UINT32) {
        uint32_t number;
        memcpy(&number, packed->data + index * sizeof number, sizeof number);
        item.via.u64 = number;
    } else {
        memcpy(&item.via, packed->data + index * sizeof(int64_t), sizeof(int64_t));
        if (packed->type == PACKED_REALS)
            item.type = MSGPACK_OBJECT_FLOAT64;
        else if (item.via.i64 < 0)
            item.type = MSGPACK_OBJECT_NEGATIVE_INTEGER;
    }
    return item;
}

// The items of an array of either form.
struct items {
    const msgpack_object *objects; // NULL if they are packed
    struct packed packed;
    size_t count;
};

// It has none if the object is no array.
struct items object_items(const msgpack_object *array);

static inline msgpack_object items_at(const struct items *items, size_t index)
{
    return items->objects ? items->objects[index] : packed_at(&items->packed, index);
}

// Whether it is an array of either form.
bool object_has_items(const msgpack_object *object);

void pack_packed(struct packer *packer, struct packed packed);
// `count` rows of `width` numbers, which begin `stride` apart. Unless `packed`, an array of arrays.
void pack_rows(struct packer *packer, bool packed, const double *rows, size_t count, uint32_t width,
               size_t stride);
// One row: an array of numbers, or a packed one of width 1.
void pack_series(struct packer *packer, bool packed, const double *numbers, size_t count);
