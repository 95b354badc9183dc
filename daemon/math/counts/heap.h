// Numbers by weight, heaviest first, for best-first searches.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

// The weight is the upper half of each key. A zeroed heap is empty; its user frees it.
typedef ARRAY(uint64_t) weight_heap;

enum { FIRST_HEAP_CAPACITY = 120 }; // enough for most searches, and still quick to allocate

// 0 if the heap is empty.
static inline uint32_t heap_top_weight(const weight_heap *heap)
{
    return heap->count ? (uint32_t)(heap->items[0] >> 32) : 0;
}

static inline void heap_raise(uint64_t *keys, size_t at, uint64_t key)
{
    for (; at && keys[(at - 1) / 2] < key; at = (at - 1) / 2)
        keys[at] = keys[(at - 1) / 2];
    keys[at] = key;
}

static inline void heap_push(weight_heap *heap, uint32_t weight, uint32_t item)
{
    if (!heap->items || heap->count == heap->capacity)
        heap->items =
            mem_grow(heap->items, &heap->capacity, FIRST_HEAP_CAPACITY, sizeof *heap->items);
    heap_raise(heap->items, heap->count++, (uint64_t)weight << 32 | item);
}

// Takes a heap that is not empty. The hole sinks to the bottom before it is filled, which takes no
// unpredictable branch.
static inline uint32_t heap_pop(weight_heap *heap)
{
    if (!heap->items)
        __builtin_unreachable();
    uint64_t *keys = heap->items, top = keys[0];
    size_t count = --heap->count, at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += keys[child + 1] > keys[child];
        keys[at] = keys[child];
    }
    heap_raise(keys, at, keys[count]);
    return (uint32_t)top;
}
