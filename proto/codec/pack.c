#include "proto/codec/pack.h"

#include <unistr.h>

// Small messages get one allocation, of a size that malloc caches.
enum { FIRST_BYTES = 512 };

static bool grow(struct packer *packer, size_t size)
{
    msgpack_sbuffer *buffer = &packer->buffer;
    size_t capacity = buffer->alloc + size + (buffer->alloc ? buffer->alloc : FIRST_BYTES);
    char *data = packer->failed ? NULL : realloc(buffer->data, capacity);
    packer->failed = !data;
    if (data)
        *buffer = (msgpack_sbuffer){buffer->size, data, capacity};
    return data;
}

char *pack_room(struct packer *packer, size_t size)
{
    msgpack_sbuffer *buffer = &packer->buffer;
    bool enough = buffer->alloc - buffer->size >= size || grow(packer, size);
    return enough ? buffer->data + buffer->size : NULL;
}

static inline int append(void *context, const char *data, size_t size)
{
    struct packer *packer = context;
    char *room = size ? pack_room(packer, size) : NULL;
    if (room) {
        memcpy(room, data, size);
        packer->buffer.size += size;
    }
    return 0;
}

// Made afresh for each value, so that the compiler sees the callback and inlines it.
#define MSGPACK(packer) (&(msgpack_packer){packer, append})

void packer_free(struct packer *packer)
{
    msgpack_sbuffer_destroy(&packer->buffer);
    *packer = (struct packer){0};
}

struct span packer_span(const struct packer *packer)
{
    return (struct span){packer->buffer.data ? packer->buffer.data : "", packer->buffer.size};
}

void pack_nil(struct packer *packer)
{
    msgpack_pack_nil(MSGPACK(packer));
}

void pack_bool(struct packer *packer, bool value)
{
    (value ? msgpack_pack_true : msgpack_pack_false)(MSGPACK(packer));
}

void pack_int(struct packer *packer, int64_t value)
{
    msgpack_pack_int64(MSGPACK(packer), value);
}

void pack_uint(struct packer *packer, uint64_t value)
{
    msgpack_pack_uint64(MSGPACK(packer), value);
}

void pack_real(struct packer *packer, double value)
{
    msgpack_pack_double(MSGPACK(packer), value);
}

void pack_reals(struct packer *packer, const double *values, size_t count)
{
    pack_array(packer, count);
    for (size_t i = 0; i < count; i++)
        pack_real(packer, values[i]);
}

void pack_str(struct packer *packer, struct span text)
{
    msgpack_pack_str(MSGPACK(packer), text.size);
    pack_raw(packer, text);
}

static bool is_utf8(struct span bytes)
{
    size_t ascii = 0;
    while (ascii < bytes.size && !(bytes.data[ascii] & 0x80))
        ascii++;
    return ascii == bytes.size || !u8_check((const uint8_t *)bytes.data, bytes.size);
}

void pack_symbol(struct packer *packer, struct span bytes)
{
    if (is_utf8(bytes))
        pack_str(packer, bytes);
    else
        pack_bytes(packer, bytes);
}

void pack_bytes_head(struct packer *packer, size_t size)
{
    msgpack_pack_bin(MSGPACK(packer), size);
}

void pack_bytes(struct packer *packer, struct span bytes)
{
    pack_bytes_head(packer, bytes.size);
    pack_raw(packer, bytes);
}

void pack_ext_head(struct packer *packer, int8_t type, size_t size)
{
    msgpack_pack_ext(MSGPACK(packer), size, type);
}

void pack_object(struct packer *packer, const msgpack_object *object)
{
    msgpack_pack_object(MSGPACK(packer), *object);
}

void pack_raw(struct packer *packer, struct span packed)
{
    append(packer, packed.data, packed.size);
}

void pack_array(struct packer *packer, size_t count)
{
    msgpack_pack_array(MSGPACK(packer), count);
}

void pack_map(struct packer *packer, size_t count)
{
    msgpack_pack_map(MSGPACK(packer), count);
}

struct map map_begin(struct packer *packer)
{
    struct map map = {packer, packer->buffer.size, 0};
    pack_raw(packer, (struct span){"\xde\0\0", 3}); // map 16
    return map;
}

void map_refusal(struct map *reply, const struct status *status, int64_t expected)
{
    pack_bool(map_key(reply, "ok"), false);
    struct map error = map_begin(map_key(reply, "error"));
    pack_string(map_key(&error, "code"), status_code_name(status->code));
    pack_symbol(map_key(&error, "message"), span_of(status->message));
    if (status->code == STATUS_OUT_OF_ORDER) {
        pack_int(map_key(&error, "expected"), expected);
        pack_int(map_key(reply, "expected"), expected);
    }
}

void pack_refusal(struct packer *packer, const msgpack_object *id, const struct status *status)
{
    struct map reply = map_begin(packer);
    if (id)
        pack_object(map_key(&reply, "id"), id);
    map_refusal(&reply, status, 0);
}

void pack_list(struct packer *packer, const struct list *list)
{
    pack_array(packer, list->count);
    pack_raw(packer, packer_span(&list->items));
    packer->failed |= list->items.failed;
}
