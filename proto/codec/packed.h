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

// The bits of one of its numbers, which for an unsigned integer are its value.
static inline uint64_t packed_bits(const struct packed *packed, size_t index)
{
    uint16_t half;
    uint32_t word;
    uint64_t bits;
    switch (packed->type) {
    case PACKED_UINT8:
        return (uint8_t)packed->data[index];
    case PACKED_UINT16:
        memcpy(&half, packed->data + index * sizeof half, sizeof half);
        return half;
    case PACKED_UINT32:
        memcpy(&word, packed->data + index * sizeof word, sizeof word);
        return word;
    default:
        memcpy(&bits, packed->data + index * sizeof bits, sizeof bits);
        return bits;
    }
}

// That number, as if it had been unpacked.
static inline msgpack_object packed_at(const struct packed *packed, size_t index)
{
    uint64_t bits = packed_bits(packed, index);
    msgpack_object_type integer =
        bits >> 63 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER;
    return (msgpack_object){packed->type == PACKED_REALS ? MSGPACK_OBJECT_FLOAT64 : integer,
                            {.u64 = bits}};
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
