#include "common/base/timers.h"

#include "common/base/heap.h"

static bool is_earlier(const void *a, const void *b)
{
    return (*(struct timer *const *)a)->due < (*(struct timer *const *)b)->due;
}

static void note_slot(void *item, size_t slot)
{
    (*(struct timer **)item)->slot_plus_one = (uint32_t)slot + 1;
}

// Finds the place of `timer`, from the free `slot` upward or downward.
static void settle(timer_heap *heap, size_t slot, struct timer *timer)
{
    const struct heap_type earliest_first = {sizeof *heap->items, is_earlier, note_slot};
    if (heap_sift_up(earliest_first, heap->items, slot, &timer) == slot)
        heap_sift_down(earliest_first, heap->items, heap->count, slot, &timer);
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
