#include "daemon/math/anomaly/metric.h"

enum { REST_READINGS = 32, STEP_READINGS = 16, ERROR_READINGS = 512, CYCLES_AVERAGED = 4 };

// A range halves in about 7,000 readings, unless they keep it up.
#define KEPT_PER_STEP (1 - STEP_READINGS * 1e-4)

static const double periods[CYCLES] = {24, 168, 288, 336, LONGEST_CYCLE};
static const struct margin alert_margin = {0.1, 0};

size_t metric_row(double position, int cycle)
{
    return (size_t)fmod(fabs(position), periods[cycle]);
}

void metric_follow_cycles(struct metric_state *state, double position, double *const *means,
                          double reading)
{
    double least = INFINITY, departure = 0;
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        double rounds = floor(fabs(position) / periods[cycle]), error = reading - *means[cycle];
        *means[cycle] += error / MIN(rounds + 1, CYCLES_AVERAGED);
        if (rounds < 1)
            continue;
        double errors = MIN(fabs(position) - periods[cycle] + 1, ERROR_READINGS);
        state->errors[cycle] += (fabs(error) - state->errors[cycle]) / errors;
        if (state->errors[cycle] < least && (rounds >= 2 || cycle == 0)) {
            least = state->errors[cycle];
            departure = error;
        }
    }
    state->departure += (departure - state->departure) / 8;
}

static struct metric_verdict judge_view(const struct view_range *range, int view, double value)
{
    struct margin margin = alert_margin;
    margin.least = 1e-9 * fabs(range->centre); // rounding
    return (struct metric_verdict){view_side(range, value, margin),
                                   view,
                                   view_side(range, value, (struct margin){1, margin.least}),
                                   value,
                                   view_low(range),
                                   view_high(range)};
}

struct metric_verdict metric_judge(const struct metric *metric, struct metric_state *state,
                                   double reading)
{
    gauge_read(&metric->gauge, &state->views, reading);
    struct metric_verdict verdict = {0};
    state->rest = MAX(state->rest - 1, 0);
    if (state->rest > 0 || metric->cycle.count < METRIC_WARM_UP)
        return verdict;
    for (int view = 0; view < GAUGE_VIEWS && !verdict.side; view++)
        verdict = judge_view(&metric->gauge.ranges[view], view, state->views.values[view]);
    if (!verdict.side && state->departure != 0)
        verdict = judge_view(&metric->cycle, VIEW_CYCLE, state->departure);
    if (verdict.side)
        state->rest = REST_READINGS;
    return verdict;
}

// One reading widens a range by a quarter at most, but each builds on the last, so a new level is
// soon learned.
static struct margin reach_of(const struct view_range *range)
{
    double above = MAX(range->high.older, range->high.newer) - range->high.usual;
    double below = MAX(range->low.older, range->low.newer) - range->low.usual;
    double waiting = MAX(MAX(above, below), 0), width = view_high(range) - view_low(range);
    return (struct margin){0, range->count < 2 * METRIC_WARM_UP ? INFINITY
                                                                : waiting + (width + waiting) / 4};
}

void metric_learn(struct metric *metric, const struct metric_state *state)
{
    struct margin reaches[GAUGE_VIEWS];
    for (int view = 0; view < GAUGE_VIEWS; view++)
        reaches[view] = reach_of(&metric->gauge.ranges[view]);
    gauge_learn(&metric->gauge, &state->views, reaches);
    view_learn(&metric->cycle, state->departure, reach_of(&metric->cycle));
    if (fmod(metric->cycle.count, STEP_READINGS) != 0)
        return;
    gauge_step(&metric->gauge, KEPT_PER_STEP);
    view_step(&metric->cycle, KEPT_PER_STEP);
}
