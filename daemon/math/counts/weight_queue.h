// Numbers by weight, heaviest first, for best-first searches.
#pragma once

#include <stdint.h>

#include "common/base/heap.h"
#include "common/base/mem.h"

// The weight is the upper half of each key. A zeroed queue is empty; its user frees it.
typedef ARRAY(uint64_t) weight_queue;

enum { FIRST_QUEUE_CAPACITY = 120 }; // enough for most searches, and still quick to allocate

// 0 if the queue is empty.
static inline uint32_t queue_top_weight(const weight_queue *queue)
{
    return queue->count ? (uint32_t)(queue->items[0] >> 32) : 0;
}

static inline bool is_heavier(const void *a, const void *b)
{
    return *(const uint64_t *)a > *(const uint64_t *)b;
}

#define HEAVIEST_FIRST ((struct heap_type){sizeof(uint64_t), is_heavier, NULL})

static inline void queue_push(weight_queue *queue, uint32_t weight, uint32_t item)
{
    if (!queue->items || queue->count == queue->capacity)
        queue->items =
            mem_grow(queue->items, &queue->capacity, FIRST_QUEUE_CAPACITY, sizeof *queue->items);
    uint64_t key = (uint64_t)weight << 32 | item;
    heap_sift_up(HEAVIEST_FIRST, queue->items, queue->count++, &key);
}

// Takes a queue that is not empty.
static inline uint32_t queue_pop(weight_queue *queue)
{
    if (!queue->items)
        __builtin_unreachable();
    uint64_t top = queue->items[0], last = queue->items[--queue->count];
    heap_sift_down(HEAVIEST_FIRST, queue->items, queue->count, 0, &last);
    return (uint32_t)top;
}
