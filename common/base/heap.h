// A binary heap over the caller's array. The functions are always inlined, so with a constant
// `heap_type` they compile to a heap written for that type.
#pragma once

#include "common/base/span.h"

struct heap_type {
    size_t item_size;
    bool (*above)(const void *a, const void *b); // strictly nearer the top
    void (*moved)(void *item, size_t at);        // for items that keep their place; may be NULL
};

#define HEAP_INLINE static inline __attribute__((always_inline))

HEAP_INLINE void *heap_item(struct heap_type type, void *items, size_t at)
{
    return (char *)items + at * type.item_size;
}

HEAP_INLINE void heap_put(struct heap_type type, void *items, size_t at, const void *item)
{
    memcpy(heap_item(type, items, at), item, type.item_size);
    if (type.moved)
        type.moved(heap_item(type, items, at), at);
}

// Puts `item`, which lies outside the array, in the free place `at` or above it. Returns where.
HEAP_INLINE size_t heap_sift_up(struct heap_type type, void *items, size_t at, const void *item)
{
    for (; at && type.above(item, heap_item(type, items, (at - 1) / 2)); at = (at - 1) / 2)
        heap_put(type, items, at, heap_item(type, items, (at - 1) / 2));
    heap_put(type, items, at, item);
    return at;
}

// The same for the free place `top` or below it. The free place sinks to the bottom before the item
// climbs back, which takes fewer unpredictable branches than stopping on the way down.
HEAP_INLINE void heap_sift_down(struct heap_type type, void *items, size_t count, size_t top,
                                const void *item)
{
    size_t at = top, child = 2 * top + 1;
    for (; child + 1 < count; at = child, child = 2 * at + 1) {
        child += type.above(heap_item(type, items, child + 1), heap_item(type, items, child));
        heap_put(type, items, at, heap_item(type, items, child));
    }
    if (child < count) {
        heap_put(type, items, at, heap_item(type, items, child));
        at = child;
    }
    for (; at > top && !type.above(heap_item(type, items, (at - 1) / 2), item); at = (at - 1) / 2)
        heap_put(type, items, at, heap_item(type, items, (at - 1) / 2));
    heap_put(type, items, at, item);
}
