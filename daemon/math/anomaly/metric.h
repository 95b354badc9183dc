// Watches a plain series of numbers that come at a steady pace. It has a gauge's views, and one
// more: how far recent readings are from those of a day or a week before.
#pragma once

#include <stddef.h>

#include "daemon/math/anomaly/gauge.h"

// A day and a week, at the usual paces: each hour, half hour, five minutes or minute.
enum { CYCLES = 5, LONGEST_CYCLE = 1440 };
enum { METRIC_WARM_UP = 100, VIEW_CYCLE = GAUGE_VIEWS };

// What is normal. Zeroed, it has seen nothing.
struct metric {
    struct gauge gauge;
    struct view_range departures[CYCLES];
};

// Of one sequence. It starts zeroed.
struct metric_state {
    struct gauge_views views;
    double errors[CYCLES];     // how well each cycle has predicted of late
    double departures[CYCLES]; // the mean of recent readings, less what each cycle predicted
    double rounds[CYCLES];     // how often each has come round
    double rest;               // readings until the next may be flagged
    double far;                // 1 if the last was far out; otherwise one that is ends the rest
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

static inline bool metric_ready(const struct metric *metric)
{
    return metric->gauge.ranges[VIEW_READING].count >= METRIC_WARM_UP;
}

// Judges the reading that `gauge_read`, and `metric_follow_cycles` if there are cycles, last took.
struct metric_verdict metric_judge(const struct metric *metric, struct metric_state *state);
// Learns that reading.
void metric_learn(struct metric *metric, const struct metric_state *state);
