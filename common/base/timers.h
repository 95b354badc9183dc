// The deadlines of streams, producers, models and transfers, in a heap.
//
// A timer is only ever moved earlier. Putting a deadline off, which every request does, costs
// nothing: the timer fires early, and its owner sets it again.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

enum timer_kind { TIMER_STREAM, TIMER_PRODUCER, TIMER_MODEL, TIMER_TRANSFER };

// The first member of its owner. Zeroed but for its kind, it is not set.
struct timer {
    int64_t due;
    uint32_t slot_plus_one;
    enum timer_kind kind;
};

typedef ARRAY(struct timer *) timer_heap;

// Makes sure that it fires by `due`.
void timer_set(timer_heap *heap, struct timer *timer, int64_t due);
void timer_cancel(timer_heap *heap, struct timer *timer);
// NULL if none is set.
struct timer *timer_first(const timer_heap *heap);
