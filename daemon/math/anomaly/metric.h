// Watches a plain series of numbers, which come at a steady pace but have no times. It has a
// gauge's views, and one more: how far recent readings are from those of a day or a week before.
#pragma once

#include <stddef.h>

#include "daemon/math/anomaly/gauge.h"

// A day and a week, at the usual paces: each hour, half hour, five minutes or minute.
enum { CYCLES = 5, LONGEST_CYCLE = 1440 };
enum { METRIC_WARM_UP = 100, VIEW_CYCLE = GAUGE_VIEWS };

// What is normal. Zeroed, it has seen nothing.
struct metric {
    struct gauge gauge;
    struct view_range cycle;
};

// Of one sequence. It starts zeroed.
struct metric_state {
    struct gauge_views views;
    double errors[CYCLES]; // how well each cycle has predicted of late
    double departure;      // the view of the cycle that does best
    double rest;           // readings until the next may be flagged
};

// The number of the row of means that each cycle uses for the reading at this position. A row has
// a mean for each cycle, and starts as zeros.
size_t metric_row(double position, int cycle);
// `means` points to the mean of each cycle for this position.
void metric_follow_cycles(struct metric_state *state, double position, double *const *means,
                          double reading);

struct metric_verdict {
    int side; // 1 if a view is above its range, -1 if below; with 0, the rest is unset
    int view;
    bool far; // by more than the width of that range
    double value, low, high;
};

// Follows `metric_follow_cycles`, if the caller has cycles.
struct metric_verdict metric_judge(const struct metric *metric, struct metric_state *state,
                                   double reading);
// Learns the reading that was just judged.
void metric_learn(struct metric *metric, const struct metric_state *state);
