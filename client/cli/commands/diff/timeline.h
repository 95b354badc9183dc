// When a kind of event came, in bounded memory: the times of an even sample.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

// Milliseconds, from the first to the last. Zeroed, it is empty.
struct period {
    int64_t from, to;
    bool begun;
};

void period_extend(struct period *period, int64_t time);

// Zeroed, it is empty.
struct timeline {
    ARRAY(int64_t) times;
    uint64_t count;
    unsigned halvings; // one time is kept in 2 to this power
};

void timeline_add(struct timeline *timeline, int64_t time);
// Fills `rates` with the events for each millisecond, in equal parts of the period.
void timeline_rates(const struct timeline *timeline, struct period period, double *rates,
                    size_t parts);
