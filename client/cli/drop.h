// Using an ARRAY as a queue.
#pragma once

#include "common/base/mem.h"

// Removes its first `dropped` items.
#define ARRAY_DROP(array, dropped)                                                                 \
    array_drop((array).items, &(array).count, dropped, sizeof *(array).items)

static inline void array_drop(void *items, size_t *count, size_t dropped, size_t size)
{
    *count -= dropped;
    if (dropped)
        mem_move(items, (char *)items + dropped * size, *count * size);
}
