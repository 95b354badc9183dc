// Graphs of one line.
#pragma once

#include <math.h>

// One bar. They rise from 0 to the highest value shown, so that noise looks as small as it is.
static inline const char *sparkline_bar(double value, double highest)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    return bars[highest > 0 ? lround(value / highest * 7) : 0];
}
