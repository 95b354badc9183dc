// Watches one series of numbers through three views: each reading, and its means over about 8 and
// 64 readings. A view is out when it leaves the range that it has had, by a margin.
#pragma once

#include "daemon/math/anomaly/peak.h"

// What one view has been. Zeroed, it has seen nothing.
struct view_range {
    double count, centre;  // the latter is a mean of the values that were within the range
    struct peak high, low; // the latter of the negated readings
};

static inline double view_high(const struct view_range *range)
{
    return range->high.usual;
}

static inline double view_low(const struct view_range *range)
{
    return -range->low.usual;
}

// A margin is a share of the range's width, but no less than `least`.
struct margin {
    double share, least;
};

// 1 if the value lies above the range by more than the margin, -1 if below, and otherwise 0.
int view_side(const struct view_range *range, double value, struct margin margin);
// The value counts as no further out than `reach`, so that one wild reading does not blind it.
void view_learn(struct view_range *range, double value, struct margin reach);
// As `peak_step`.
void view_step(struct view_range *range, double kept);

enum { VIEW_READING, VIEW_SHORT_MEAN, VIEW_LONG_MEAN, GAUGE_VIEWS };

// What is normal. Zeroed, it has seen nothing.
struct gauge {
    struct view_range ranges[GAUGE_VIEWS];
};

// The present value of each view. Zeroed, it starts from the gauge's centre.
struct gauge_views {
    double count, values[GAUGE_VIEWS];
};

void gauge_read(const struct gauge *gauge, struct gauge_views *views, double reading);
// Whether there have been enough readings for that mean.
bool gauge_has_view(const struct gauge_views *views, int view);
// Whether the view has seen enough for its range to mean something.
bool gauge_ready(const struct gauge *gauge, int view);
// `reaches` has one for each view.
void gauge_learn(struct gauge *gauge, const struct gauge_views *views,
                 const struct margin *reaches);
void gauge_step(struct gauge *gauge, double kept);
void gauge_treat(struct gauge *gauge, enum treatment treatment);
