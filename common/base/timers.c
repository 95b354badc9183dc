#include "common/base/timers.h"

static void put(timer_heap *heap, size_t slot, struct timer *timer)
{
    heap->items[slot] = timer;
    timer->slot_plus_one = (uint32_t)slot + 1;
}

// Finds the place of `timer`, from the free `slot` upward or downward.
static void settle(timer_heap *heap, size_t slot, struct timer *timer)
{
    for (; slot && heap->items[(slot - 1) / 2]->due > timer->due; slot = (slot - 1) / 2)
        put(heap, slot, heap->items[(slot - 1) / 2]);
    for (size_t child = 2 * slot + 1; child < heap->count; child = 2 * slot + 1) {
        if (child + 1 < heap->count && heap->items[child + 1]->due < heap->items[child]->due)
            child++;
        if (timer->due <= heap->items[child]->due)
            break;
        put(heap, slot, heap->items[child]);
        slot = child;
    }
    put(heap, slot, timer);
}

void timer_set(timer_heap *heap, struct timer *timer, int64_t due)
{
    if (timer->slot_plus_one && timer->due <= due)
        return;
    if (!timer->slot_plus_one) {
        ARRAY_PUSH(*heap, timer);
        timer->slot_plus_one = (uint32_t)heap->count;
    }
    timer->due = due;
    settle(heap, timer->slot_plus_one - 1, timer);
}

void timer_cancel(timer_heap *heap, struct timer *timer)
{
    if (!timer->slot_plus_one)
        return;
    struct timer *last = heap->items[--heap->count];
    if (last != timer)
        settle(heap, timer->slot_plus_one - 1, last);
    timer->slot_plus_one = 0;
}

struct timer *timer_first(const timer_heap *heap)
{
    return heap->count ? heap->items[0] : NULL;
}
