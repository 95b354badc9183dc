#include "daemon/math/anomaly/metric.h"

enum { REST_READINGS = 64, STEP_READINGS = 16, ERROR_READINGS = 512, DEPARTURE_READINGS = 8 };
// A cycle predicts the mean of about ROUNDS_AVERAGED rounds, and is used after READY_ROUNDS.
enum { ROUNDS_AVERAGED = 4, READY_ROUNDS = 3 };

// A range halves in about 7,000 readings, unless they keep it up.
#define KEPT_PER_STEP (1 - STEP_READINGS * 1e-4)

static const double periods[CYCLES] = {24, 168, 288, 336, LONGEST_CYCLE};
// For each view, the share of its range by which it must be out.
static const double margins[] = {0.1, 0.15, 0.15, [VIEW_CYCLE] = 0.1};

size_t metric_row(double position, int cycle)
{
    return (size_t)fmod(fabs(position), periods[cycle]);
}

void metric_follow_cycles(struct metric_state *state, double position, double *const *means,
                          double reading)
{
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        double rounds = floor(fabs(position) / periods[cycle]), error = reading - *means[cycle];
        *means[cycle] += error / MIN(rounds + 1, ROUNDS_AVERAGED);
        state->rounds[cycle] = rounds;
        if (rounds < 1)
            continue;
        double errors = MIN(fabs(position) - periods[cycle] + 1, ERROR_READINGS);
        state->errors[cycle] += (fabs(error) - state->errors[cycle]) / errors;
        state->departures[cycle] += (error - state->departures[cycle]) / DEPARTURE_READINGS;
    }
}

// The one that predicts best, or CYCLES if none is ready.
static int best_cycle(const struct metric *metric, const struct metric_state *state)
{
    int best = CYCLES;
    for (int cycle = 0; cycle < CYCLES; cycle++)
        if (state->rounds[cycle] >= READY_ROUNDS &&
            metric->departures[cycle].count >= METRIC_WARM_UP &&
            (best == CYCLES || state->errors[cycle] < state->errors[best]))
            best = cycle;
    return best;
}

// What is under `rounding` is no change.
static struct metric_verdict judge_view(const struct view_range *range, int view, double value,
                                        double rounding)
{
    return (struct metric_verdict){
        .side = view_side(range, value, (struct margin){margins[view], rounding}),
        .view = view,
        .far = view_side(range, value, (struct margin){1, rounding}),
        .value = value,
        .low = view_low(range),
        .high = view_high(range)};
}

struct metric_verdict metric_judge(const struct metric *metric, struct metric_state *state)
{
    struct metric_verdict verdict = {0};
    state->rest = MAX(state->rest - 1, 0);
    if ((state->rest > 0 && state->far != 0) || !metric_ready(metric))
        return verdict;
    const struct view_range *ranges = metric->gauge.ranges;
    double rounding = 1e-9 * fabs(ranges[VIEW_READING].centre);
    for (int view = 0; view < GAUGE_VIEWS && !verdict.side; view++)
        if (gauge_has_view(&state->views, view))
            verdict = judge_view(&ranges[view], view, state->views.values[view], rounding);
    int cycle = best_cycle(metric, state);
    if (!verdict.side && cycle < CYCLES)
        verdict =
            judge_view(&metric->departures[cycle], VIEW_CYCLE, state->departures[cycle], rounding);
    if (!verdict.side || (state->rest > 0 && !verdict.far))
        return (struct metric_verdict){0};
    state->rest = REST_READINGS;
    state->far = verdict.far;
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
    for (int cycle = 0; cycle < CYCLES; cycle++)
        if (state->rounds[cycle] >= 1)
            view_learn(&metric->departures[cycle], state->departures[cycle],
                       reach_of(&metric->departures[cycle]));
    if (fmod(metric->gauge.ranges[VIEW_READING].count, STEP_READINGS) != 0)
        return;
    gauge_step(&metric->gauge, KEPT_PER_STEP);
    for (int cycle = 0; cycle < CYCLES; cycle++)
        view_step(&metric->departures[cycle], KEPT_PER_STEP);
}
