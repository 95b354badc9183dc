// Writing msgpack. A map counts its own entries, so that they can be added one by one.
#pragma once

#include <msgpack.h>

#include "common/base/span.h"
#include "common/base/status.h"

// Zeroed, it is empty. If memory runs out, `failed` is set and the contents are useless.
struct packer {
    msgpack_sbuffer buffer;
    bool failed;
};

void packer_free(struct packer *packer);
struct span packer_span(const struct packer *packer);

void pack_nil(struct packer *packer);
void pack_bool(struct packer *packer, bool value);
void pack_int(struct packer *packer, int64_t value);
void pack_uint(struct packer *packer, uint64_t value);
void pack_real(struct packer *packer, double value);
// As an array.
void pack_reals(struct packer *packer, const double *values, size_t count);
// Text that is known to be UTF-8.
void pack_str(struct packer *packer, struct span text);
// As str, or as bin if it is not UTF-8.
void pack_symbol(struct packer *packer, struct span bytes);
void pack_bytes(struct packer *packer, struct span bytes);
// What precedes that many bytes.
void pack_bytes_head(struct packer *packer, size_t size);
// What precedes the bytes of an ext.
void pack_ext_head(struct packer *packer, int8_t type, size_t size);
void pack_object(struct packer *packer, const msgpack_object *object);
// Values that are packed already.
void pack_raw(struct packer *packer, struct span packed);
// Where to write up to `size` more bytes, before adding them to `buffer.size`. NULL on failure.
char *pack_room(struct packer *packer, size_t size);
// These two are followed by that many values, or pairs of values.
void pack_array(struct packer *packer, size_t count);
void pack_map(struct packer *packer, size_t count);

// Inline, so that a literal, as most keys are, costs a few stores.
static inline void pack_string(struct packer *packer, const char *text)
{
    enum { FIXSTR = 0xa0, FIXSTR_BYTES = 31 };
    struct span span = span_of(text);
    msgpack_sbuffer *buffer = &packer->buffer;
    if (span.size > FIXSTR_BYTES || buffer->alloc - buffer->size <= span.size) {
        pack_str(packer, span);
        return;
    }
    char *room = buffer->data + buffer->size;
    buffer->size += 1 + span.size;
    room[0] = (char)(FIXSTR | span.size);
    memcpy(room + 1, span.data, span.size);
}

// A map of up to 65,535 entries. It is whole after each value.
struct map {
    struct packer *packer;
    size_t offset;
    uint16_t count;
};

struct map map_begin(struct packer *packer);

// Adds a key, and returns the packer for its value: `pack_int(map_key(&map, "k"), 5)`.
static inline struct packer *map_key(struct map *map, const char *key)
{
    struct packer *packer = map->packer;
    map->count++;
    if (!packer->failed) {
        packer->buffer.data[map->offset + 1] = (char)(map->count >> 8);
        packer->buffer.data[map->offset + 2] = (char)map->count;
    }
    pack_string(packer, key);
    return packer;
}

// Adds `ok` and `error` to a reply. `expected` is the `seq` that is due, for STATUS_OUT_OF_ORDER.
void map_refusal(struct map *reply, const struct status *status, int64_t expected);
// A whole reply that refuses a request for any other reason. `id` may be NULL.
void pack_refusal(struct packer *packer, const msgpack_object *id, const struct status *status);

// An array whose length is not known until its end. Zeroed, it is empty.
struct list {
    struct packer items;
    size_t count;
};

// Returns the packer for one more item.
static inline struct packer *list_item(struct list *list)
{
    list->count++;
    return &list->items;
}

void pack_list(struct packer *packer, const struct list *list);
