#include "daemon/math/anomaly/rates.h"

enum { LEVEL_BUCKETS = 16, FIRST_BUCKETS = 4 };

// A window counts as at most twice the level, so that the end of a burst does not look like a drop.
static void follow_level(struct rate_window *window, double steps)
{
    double whole = rate_whole_count(window);
    if (window->buckets >= FIRST_BUCKETS)
        whole = MIN(whole, 2 * window->level + 10);
    window->buckets = MIN(window->buckets + steps, LEVEL_BUCKETS);
    window->level += (whole - window->level) * MIN(steps / MAX(window->buckets, 1), 1);
}

static void roll(struct rate_window *window, double width, double time, bool hold_level)
{
    double steps = floor((time - window->end) / width) + 1;
    bool begun = window->end > 0;
    window->before = steps == 1 ? window->previous : steps == 2 ? window->current : 0;
    window->previous = steps == 1 ? window->current : 0;
    window->current = 0;
    window->end += steps * width;
    if (begun && !hold_level)
        follow_level(window, steps);
}

void rate_add(struct rate_counts *counts, double time, double events, bool hold_levels)
{
    for (int scale = 0; scale < RATE_SCALES; scale++) {
        struct rate_window *window = &counts->scales[scale];
        if (time >= window->end)
            roll(window, rate_windows[scale] / 2, time, hold_levels);
        window->current += events;
    }
}

double rate_span(const struct rate_counts *counts, int scale, double now)
{
    const struct rate_window *window = &counts->scales[scale];
    double start = window->end - rate_windows[scale] / (window->previous > 0 ? 1 : 2);
    return MAX(now - start, 1);
}

void rate_peaks_age(struct rate_peaks *peaks, double age)
{
    for (int scale = 0; scale < RATE_SCALES; scale++) {
        struct rate_peak *peak = &peaks->scales[scale];
        double passed = age - peak->stepped, period = MAX(2 * rate_windows[scale], 60);
        if (passed < period)
            continue;
        double kept = peak_kept_over(passed);
        for (int step = 0; step < (passed < 2 * period ? 1 : 2); step++) {
            peak_step(&peak->count, 0, step ? 1 : kept);
            peak_step(&peak->share, 0, step ? 1 : kept);
            peak_step(&peak->drop, 0, step ? 1 : kept);
        }
        peak->stepped = age;
    }
}

void rate_peaks_treat(struct rate_peaks *peaks, enum treatment treatment)
{
    for (int scale = 0; scale < RATE_SCALES; scale++) {
        peak_treat(&peaks->scales[scale].count, 0, treatment);
        peak_treat(&peaks->scales[scale].share, 0, treatment);
        peak_treat(&peaks->scales[scale].drop, 0, treatment);
    }
}
