#include "proto/codec/packed.h"

#include "common/base/mem.h"

bool object_packed(const msgpack_object *object, struct packed *packed)
{
    if (object->type != MSGPACK_OBJECT_EXT)
        return false;
    const msgpack_object_ext *ext = &object->via.ext;
    size_t size = ext->size;
    *packed = (struct packed){(enum packed_type)ext->type, ext->ptr, .width = 1};
    if (ext->type == PACKED_REALS && size >= sizeof packed->width) {
        memcpy(&packed->width, ext->ptr, sizeof packed->width);
        packed->data += sizeof packed->width;
        size -= sizeof packed->width;
    } else if (ext->type != PACKED_UINT8 && ext->type != PACKED_UINT16 &&
               ext->type != PACKED_UINT32 && ext->type != PACKED_INT64) {
        return false;
    }
    packed->count = size / packed_item_size(packed->type);
    return packed->width && size % (packed->width * packed_item_size(packed->type)) == 0;
}

struct items object_items(const msgpack_object *array)
{
    struct items items = {0};
    if (array->type == MSGPACK_OBJECT_ARRAY)
        return (struct items){array->via.array.ptr, .count = array->via.array.size};
    if (object_packed(array, &items.packed))
        items.count = items.packed.count;
    return items;
}

bool object_has_items(const msgpack_object *object)
{
    return object->type == MSGPACK_OBJECT_ARRAY || object_packed(object, &(struct packed){0});
}

// What precedes the numbers.
static void pack_head(struct packer *packer, struct packed packed)
{
    size_t width_size = packed.type == PACKED_REALS ? sizeof packed.width : 0;
    size_t size = packed.count * packed_item_size(packed.type) + width_size;
    packer->failed |= size > UINT32_MAX;
    pack_ext_head(packer, (int8_t)packed.type, size);
    if (pack_room(packer, size))
        mem_advise_huge(packer->buffer.data, packer->buffer.alloc);
    pack_raw(packer, (struct span){(const char *)&packed.width, width_size});
}

void pack_packed(struct packer *packer, struct packed packed)
{
    pack_head(packer, packed);
    pack_raw(packer, (struct span){packed.data, packed.count * packed_item_size(packed.type)});
}

void pack_rows(struct packer *packer, bool packed, const double *rows, size_t count, uint32_t width,
               size_t stride)
{
    if (packed)
        pack_head(packer, (struct packed){PACKED_REALS, .count = count * width, .width = width});
    else
        pack_array(packer, count);
    for (size_t i = 0; i < count; i++) {
        if (packed)
            pack_raw(packer,
                     (struct span){(const char *)(rows + i * stride), width * sizeof *rows});
        else
            pack_reals(packer, rows + i * stride, width);
    }
}

void pack_series(struct packer *packer, bool packed, const double *numbers, size_t count)
{
    if (packed)
        pack_packed(packer, (struct packed){PACKED_REALS, (const char *)numbers, count, 1});
    else
        pack_reals(packer, numbers, count);
}
