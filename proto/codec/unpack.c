#include "proto/codec/unpack.h"

#include "common/base/mem.h"

// How a value goes on after a first byte from 0xc0 to 0xdf: a big-endian length of `width` bytes,
// which counts bytes or (times `values`) nested values, and then `fixed` bytes more.
static const struct layout {
    uint8_t width, values, fixed;
} layouts[32] = {
    // clang-format off
    [0x04] = {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        // bin
    [0x07] = {1, 0, 1}, {2, 0, 1}, {4, 0, 1},                        // ext
    [0x0a] = {0, 0, 4}, {0, 0, 8},                                   // float
    [0x0c] = {0, 0, 1}, {0, 0, 2}, {0, 0, 4}, {0, 0, 8},             // uint
    [0x10] = {0, 0, 1}, {0, 0, 2}, {0, 0, 4}, {0, 0, 8},             // int
    [0x14] = {0, 0, 2}, {0, 0, 3}, {0, 0, 5}, {0, 0, 9}, {0, 0, 17}, // fixext
    [0x19] = {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        // str
    [0x1c] = {2, 1, 0}, {4, 1, 0}, {2, 2, 0}, {4, 2, 0},             // array, map
    // clang-format on
};

// Moves `at` past one value, and returns how many that holds, itself included; 0 if it is cut
// short.
static size_t skip_value(struct span frame, size_t *offset)
{
    const uint8_t *bytes = (const uint8_t *)frame.data;
    uint64_t at = *offset, due = 1, count = 0;
    for (; due && at < frame.size && due <= frame.size; due--, count++) {
        uint8_t first = bytes[at++];
        if (first < 0x80 || first >= 0xe0)
            continue;
        if (first < 0xa0) {
            due += (uint64_t)(first & 15) << (first < 0x90);
        } else if (first < 0xc0) {
            at += first & 31;
        } else {
            struct layout layout = layouts[first - 0xc0];
            uint64_t length = 0;
            for (unsigned i = 0; i < layout.width; i++, at++)
                length = length << 8 | (at < frame.size ? bytes[at] : 0);
            due += length * layout.values;
            at += layout.values ? 0 : length + layout.fixed;
        }
    }
    *offset = at;
    return due == 0 && at <= frame.size ? count : 0;
}

size_t unpack_count(struct span frame)
{
    size_t at = 0, count = skip_value(frame, &at);
    return at == frame.size ? count : 0;
}

static bool unpack_one(struct span packed, msgpack_zone *zone, msgpack_object *value)
{
    return msgpack_unpack(packed.data, packed.size, &(size_t){0}, zone, value) ==
           MSGPACK_UNPACK_SUCCESS;
}

// A string ends with its bytes, so most keys need not be unpacked to be told apart.
static bool is_key(struct span packed, struct span key, msgpack_zone *zone)
{
    msgpack_object object;
    struct span name;
    return packed.size > key.size &&
           span_equal(span_slice(packed, packed.size - key.size, SIZE_MAX), key) &&
           unpack_one(packed, zone, &object) && object_span(&object, &name) &&
           span_equal(name, key);
}

bool unpack_field(struct span frame, const char *key, msgpack_zone *zone, msgpack_object *value)
{
    enum { MOST_VALUES = 1 << 16 };
    uint8_t first = frame.size ? (uint8_t)frame.data[0] : 0;
    size_t at = first >> 4 == 8 ? 1 : first == 0xde ? 3 : first == 0xdf ? 5 : frame.size;
    while (at < frame.size) {
        size_t start = at, in_key = skip_value(frame, &at);
        size_t middle = at, in_value = in_key ? skip_value(frame, &at) : 0;
        if (!in_value)
            return false;
        if (in_key == 1 && is_key(span_slice(frame, start, middle - start), span_of(key), zone))
            return in_value <= MOST_VALUES &&
                   unpack_one(span_slice(frame, middle, at - middle), zone, value);
    }
    return false;
}

// Faulting in the objects of a long array takes longer than unpacking them, unless the pages are
// huge. So the zone takes their room early, and gets it back with that advice on it.
static void advise_huge_pages(msgpack_zone *zone, size_t count)
{
    size_t size = (count + 1024) * sizeof(msgpack_object);
    char *room = size >= 4 << 20 ? msgpack_zone_malloc_no_align(zone, size) : NULL;
    if (!room)
        return;
    mem_advise_huge(room, size);
    zone->chunk_list.ptr -= size;
    zone->chunk_list.free += size;
}

bool unpack_map(struct span frame, msgpack_zone *zone, msgpack_object *map, struct status *status)
{
    return unpack_counted(frame, unpack_count(frame), zone, map, status);
}

bool unpack_counted(struct span frame, size_t count, msgpack_zone *zone, msgpack_object *map,
                    struct status *status)
{
    size_t offset = 0;
    advise_huge_pages(zone, count);
    // msgpack-c reserves room for whatever an array declares, so five bytes could claim a gigabyte.
    if (!count ||
        msgpack_unpack(frame.data, frame.size, &offset, zone, map) != MSGPACK_UNPACK_SUCCESS)
        return FAIL(status, BAD_REQUEST,
                    "the message is not exactly one msgpack value, or nests too deeply");
    if (map->type != MSGPACK_OBJECT_MAP)
        return FAIL(status, BAD_REQUEST, "the message must be a map, such as {\"op\": \"ping\"}");
    return true;
}

const msgpack_object *object_get(const msgpack_object *map, const char *key)
{
    if (!map || map->type != MSGPACK_OBJECT_MAP)
        return NULL;
    struct span wanted = span_of(key), name;
    for (uint32_t i = 0; i < map->via.map.size; i++)
        if (object_span(&map->via.map.ptr[i].key, &name) && span_equal(name, wanted))
            return &map->via.map.ptr[i].val;
    return NULL;
}

bool object_number(const msgpack_object *object, double *number)
{
    if (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        *number = (double)object->via.u64;
    else if (object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        *number = (double)object->via.i64;
    else if (object->type == MSGPACK_OBJECT_FLOAT32 || object->type == MSGPACK_OBJECT_FLOAT64)
        *number = object->via.f64;
    else
        return false;
    return true;
}

bool object_symbol(const msgpack_object *object, char digits[DECIMAL_BYTES], struct span *symbol)
{
    bool negative = object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
    if (!negative && object->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return object_span(object, symbol);
    // snprintf would cost more than learning the symbol.
    uint64_t rest = negative ? -object->via.u64 : object->via.u64;
    char *first = digits + DECIMAL_BYTES;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (negative)
        *--first = '-';
    *symbol = (struct span){first, (size_t)(digits + DECIMAL_BYTES - first)};
    return true;
}
