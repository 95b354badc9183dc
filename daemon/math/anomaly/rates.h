// How often something happens, over windows of 10 seconds, a minute, 10 minutes and an hour. A
// window is two buckets of half its length, so counting takes constant time. Times are in seconds.
#pragma once

#include "daemon/math/anomaly/peak.h"

enum { RATE_SCALES = 4, READY_WINDOWS = 10 };

static const double rate_windows[RATE_SCALES] = {10, 60, 600, 3600};

// Zeroed, it has counted nothing.
struct rate_counts {
    struct rate_window {
        double end;                       // of the current bucket
        double current, previous, before; // the counts of the last three buckets
        double level, buckets;            // a mean of recent whole windows, and over how many
    } scales[RATE_SCALES];
};

// With `hold_levels`, the windows that close are left out of the levels.
void rate_add(struct rate_counts *counts, double time, double events, bool hold_levels);

static inline double rate_count(const struct rate_window *window)
{
    return window->current + window->previous;
}

// The count of the last window that is whole.
static inline double rate_whole_count(const struct rate_window *window)
{
    return window->previous + window->before;
}

// The time that `rate_count` covers.
double rate_span(const struct rate_counts *counts, int scale, double now);

// What is normal. Zeroed, it has seen nothing.
struct rate_peaks {
    struct rate_peak {
        struct peak count; // in a window
        struct peak share; // that count, over the count of all other events
        struct peak drop;  // the level, over the count of a whole window
        double stepped;    // the age at their last step
    } scales[RATE_SCALES];
};

// Brings the peaks up to an age: the time for which they have been learning.
void rate_peaks_age(struct rate_peaks *peaks, double age);
void rate_peaks_treat(struct rate_peaks *peaks, enum treatment treatment);
// Whether enough windows fit in that time for their peaks to mean something.
static inline bool rate_scale_ready(int scale, double age)
{
    return age >= READY_WINDOWS * rate_windows[scale];
}
