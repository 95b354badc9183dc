#include "daemon/math/anomaly/gauge.h"

// A view learns its first FIRST_READINGS at once, and whole.
enum { FIRST_READINGS = 48, CENTRE_READINGS = 1024 };

static const double lengths[GAUGE_VIEWS] = {1, 8, 64};
static const double ready_counts[GAUGE_VIEWS] = {FIRST_READINGS, 96, 256};

static double margin_of(const struct view_range *range, struct margin margin)
{
    return MAX(margin.share * (view_high(range) - view_low(range)), margin.least);
}

int view_side(const struct view_range *range, double value, struct margin margin)
{
    double allowed = margin_of(range, margin);
    return (value > view_high(range) + allowed) - (value < view_low(range) - allowed);
}

void view_learn(struct view_range *range, double value, struct margin reach)
{
    if (range->count == 0)
        *range = (struct view_range){0, value, peak_at(value), peak_at(-value)};
    bool first = range->count < FIRST_READINGS;
    double allowed = margin_of(range, reach);
    if (!first && allowed > 0)
        value = MIN(MAX(value, view_low(range) - allowed), view_high(range) + allowed);
    peak_offer(&range->high, value, first);
    peak_offer(&range->low, -value, first);
    range->count++;
    if (value <= view_high(range) && value >= view_low(range))
        range->centre += (value - range->centre) / MIN(MAX(range->count, 1), CENTRE_READINGS);
}

void view_step(struct view_range *range, double kept)
{
    double base = range->centre;
    peak_step(&range->high, base, kept);
    peak_step(&range->low, -base, kept);
}

void gauge_read(const struct gauge *gauge, struct gauge_views *views, double reading)
{
    const struct view_range *readings = &gauge->ranges[VIEW_READING];
    if (views->count == 0) {
        views->count = readings->count;
        views->values[VIEW_SHORT_MEAN] = views->values[VIEW_LONG_MEAN] = readings->centre;
    }
    views->count++;
    views->values[VIEW_READING] = reading;
    for (int view = VIEW_SHORT_MEAN; view < GAUGE_VIEWS; view++)
        views->values[view] +=
            (reading - views->values[view]) / MIN(MAX(views->count, 1), lengths[view]);
}

bool gauge_has_view(const struct gauge_views *views, int view)
{
    return views->count >= MIN(lengths[view], 16);
}

bool gauge_ready(const struct gauge *gauge, int view)
{
    return gauge->ranges[view].count >= ready_counts[view];
}

void gauge_learn(struct gauge *gauge, const struct gauge_views *views, const struct margin *reaches)
{
    for (int view = 0; view < GAUGE_VIEWS; view++)
        if (gauge_has_view(views, view))
            view_learn(&gauge->ranges[view], views->values[view], reaches[view]);
}

void gauge_step(struct gauge *gauge, double kept)
{
    for (int view = 0; view < GAUGE_VIEWS; view++)
        view_step(&gauge->ranges[view], kept);
}

void gauge_treat(struct gauge *gauge, enum treatment treatment)
{
    for (int view = 0; view < GAUGE_VIEWS; view++) {
        struct view_range *range = &gauge->ranges[view];
        double base = range->centre;
        peak_treat(&range->high, base, treatment);
        peak_treat(&range->low, -base, treatment);
    }
}
