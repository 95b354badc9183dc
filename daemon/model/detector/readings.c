#include "daemon/model/detector/readings.h"

#include "daemon/model/detector/metrics.h"
#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_part.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/window.h"
#include "daemon/model/detector/wording.h"

// Cycles take up to 56 KiB for each column of each sequence, so wider vectors go without.
enum { MOST_CYCLE_COLUMNS = 16 };
// With this many keys, their pooled range says what to expect of another.
enum { FEWEST_POOLED_KEYS = 20 };
#define LARGEST_READING 1e150

// The layout of a window's `readings`. Rows are added as they are needed.
struct progress {
    double position;
    struct metric_state columns[]; // and then the rows of the cycles' means, column by column
};

struct finding_in_row {
    struct metric_verdict verdict;
    uint32_t column;
};

static struct progress *progress_of(struct window *window, uint32_t width)
{
    size_t start = sizeof(struct progress) + width * sizeof(struct metric_state);
    state_extend(&window->readings, start);
    double rows = MIN(fabs(window->readings.items[0]) + 1, LONGEST_CYCLE);
    if (width <= MOST_CYCLE_COLUMNS)
        state_extend(&window->readings, start + (size_t)rows * width * CYCLES * sizeof(double));
    return (struct progress *)window->readings.items;
}

static void follow_cycles(struct progress *progress, uint32_t width, uint32_t column,
                          double reading)
{
    double *rows = (double *)(progress->columns + width), *means[CYCLES];
    for (int cycle = 0; cycle < CYCLES; cycle++)
        means[cycle] = &rows[(metric_row(progress->position, cycle) * width + column) * CYCLES +
                             (size_t)cycle];
    metric_follow_cycles(&progress->columns[column], progress->position, means, reading);
}

// The metrics that a row is judged by. Each has one for each column, or is NULL.
struct baselines {
    struct metric *own, *pooled;
    bool pooled_applies; // until the key has had enough values of its own
};

static struct baselines baselines_of(const struct ingest *ingest, uint32_t width)
{
    struct metrics *metrics = ingest->model->policy->metrics;
    struct baselines baselines = {.pooled = metrics_of(metrics, span_of(""), width, ingest->learn)};
    if (ingest->key.size)
        baselines.own = metrics_of(metrics, ingest->key, width, ingest->learn);
    baselines.pooled_applies =
        !baselines.own || registry_count(&metrics->keys.entries) > FEWEST_POOLED_KEYS;
    return baselines;
}

static struct metric_verdict judge_reading(struct baselines baselines, uint32_t column,
                                           struct metric_state *state, double reading)
{
    const struct metric *pooled = &baselines.pooled[column];
    const struct metric *own = baselines.own ? &baselines.own[column] : pooled;
    gauge_read(&own->gauge, &state->views, reading);
    return metric_judge(metric_ready(own) || !baselines.pooled_applies ? own : pooled, state);
}

static struct finding_in_row judge_row(struct ingest *ingest, struct window *window,
                                       const double *row, uint32_t width)
{
    struct baselines baselines = baselines_of(ingest, width);
    struct finding_in_row found = {0};
    if (!baselines.pooled)
        return found;
    struct progress *progress = progress_of(window, width);
    for (uint32_t column = 0; column < width; column++) {
        if (isnan(row[column]))
            continue;
        double reading = MIN(MAX(row[column], -LARGEST_READING), LARGEST_READING);
        struct metric_state *state = &progress->columns[column];
        if (width <= MOST_CYCLE_COLUMNS)
            follow_cycles(progress, width, column, reading);
        struct metric_verdict verdict = judge_reading(baselines, column, state, reading);
        if (verdict.side && (!found.verdict.side || verdict.far > found.verdict.far))
            found = (struct finding_in_row){verdict, column};
        if (ingest->learn)
            metric_learn(&baselines.pooled[column], state);
        if (ingest->learn && baselines.own)
            metric_learn(&baselines.own[column], state);
    }
    progress->position++;
    return found;
}

// With enough digits to tell it from the ends of the range.
static void say_reading(byte_array *text, double number, struct metric_verdict verdict)
{
    double step =
        verdict.high > verdict.low ? verdict.high - verdict.low : verdict.value - verdict.low;
    double digits = MAX(3 + log10(fabs(number / step)), 1 + log10(fabs(number)));
    bytes_printf(text, "%.*g", (int)fmin(fmax(digits, 3), 15), number + 0.0);
}

static void summarise(const struct ingest *ingest, struct finding_in_row found, uint32_t width,
                      byte_array *text)
{
    static const char *const wordings[][2] = {
        [VIEW_READING] = {" is ", ""},
        [VIEW_SHORT_MEAN] = {" has averaged ", " over about 8 readings"},
        [VIEW_LONG_MEAN] = {" has averaged ", " over about 64 readings"},
        [VIEW_CYCLE] = {" is off its daily or weekly pattern by ", ""}};
    struct metric_verdict verdict = found.verdict;
    if (found.column < ingest->names.count)
        say_text(text, ingest->names.items[found.column]);
    else if (width > 1)
        bytes_printf(text, "Value %u", found.column + 1);
    else
        bytes_append(text, span_of("The value"));
    say_source(text, "of", ingest->key);
    bytes_append(text, span_of(wordings[verdict.view][0]));
    say_reading(text, verdict.value, verdict);
    bytes_printf(text, "%s; usually ", wordings[verdict.view][1]);
    say_reading(text, verdict.low, verdict);
    if (verdict.high == verdict.low)
        return;
    bytes_append(text, span_of(" to "));
    say_reading(text, verdict.high, verdict);
}

static void show(struct ingest *ingest, struct finding_in_row found, const struct batch *batch,
                 size_t at, int64_t time)
{
    byte_array text = {0}, summary = {0};
    for (uint32_t column = 0; column < batch->width; column++)
        bytes_printf(&text, "%s%.15g", column ? " " : "",
                     batch->values[at * batch->width + column]);
    summarise(ingest, found, batch->width, &summary);
    if (!outlet_mutes(ingest, bytes_span(&text)))
        outlet_send(ingest, (struct alert){.reason = "value",
                                           .severity = found.verdict.far,
                                           .time = time,
                                           .summary = bytes_span(&summary),
                                           .line = batch->tokens[at].line,
                                           .text = bytes_span(&text)});
    ARRAY_FREE(text);
    ARRAY_FREE(summary);
}

void readings_judge(struct ingest *ingest, struct sequence *sequence, const struct batch *batch)
{
    if (!sequence->window)
        sequence->window = NEW(struct window);
    bool accept = ingest->options.watch.accept;
    for (size_t at = 0; at < batch->count; at++) {
        if (batch->ids[at] == SYMBOL_END) {
            sequence->window->readings.count = 0;
            continue;
        }
        int64_t time = ingest_take_time(ingest);
        struct finding_in_row found =
            judge_row(ingest, sequence->window, batch->values + at * batch->width, batch->width);
        if (found.verdict.side && !accept)
            show(ingest, found, batch, at, time == NO_TIME ? ingest->now : time);
        if (ingest->learn)
            policy_add_lines(ingest->model->policy, WARM_UP_LINES / METRIC_WARM_UP);
    }
}
