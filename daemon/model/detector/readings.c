#include "daemon/model/detector/readings.h"

#include "daemon/model/detector/metrics.h"
#include "daemon/model/detector/outlet.h"
#include "daemon/model/detector/policy_part.h"
#include "daemon/model/detector/policy_state.h"
#include "daemon/model/detector/series/series_table.h"
#include "daemon/model/detector/window.h"

// Cycles take up to 56 KiB for each column of each sequence, so wider vectors go without.
enum { MOST_CYCLE_COLUMNS = 16 };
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

static struct finding_in_row judge_row(struct ingest *ingest, struct window *window,
                                       const double *row, uint32_t width)
{
    double_array *columns = &ingest->model->policy->metrics->columns;
    if (ingest->learn)
        state_extend(columns, width * sizeof(struct metric));
    struct finding_in_row found = {0};
    if (columns->count * sizeof(double) < width * sizeof(struct metric))
        return found;
    struct progress *progress = progress_of(window, width);
    for (uint32_t column = 0; column < width; column++) {
        if (isnan(row[column]))
            continue;
        double reading = MIN(MAX(row[column], -LARGEST_READING), LARGEST_READING);
        struct metric *metric = (struct metric *)columns->items + column;
        if (width <= MOST_CYCLE_COLUMNS)
            follow_cycles(progress, width, column, reading);
        struct metric_verdict verdict = metric_judge(metric, &progress->columns[column], reading);
        if (verdict.side && (!found.verdict.side || verdict.far > found.verdict.far))
            found = (struct finding_in_row){verdict, column};
        if (ingest->learn)
            metric_learn(metric, &progress->columns[column]);
    }
    progress->position++;
    return found;
}

static void summarise(struct finding_in_row found, uint32_t width, byte_array *text)
{
    static const char *const views[] = {"", "'s recent mean", "'s longer mean",
                                        "'s departure from its usual cycle"};
    if (width > 1)
        bytes_printf(text, "Value %u", found.column + 1);
    else
        bytes_append(text, span_of("The value"));
    bytes_printf(text, "%s is %.4g; usually %.4g to %.4g", views[found.verdict.view],
                 found.verdict.value, found.verdict.low + 0.0, found.verdict.high + 0.0);
}

static void show(struct ingest *ingest, struct finding_in_row found, const struct batch *batch,
                 size_t at)
{
    byte_array text = {0}, summary = {0};
    for (uint32_t column = 0; column < batch->width; column++)
        bytes_printf(&text, "%s%.15g", column ? " " : "",
                     batch->values[at * batch->width + column]);
    summarise(found, batch->width, &summary);
    if (!outlet_mutes(ingest, bytes_span(&text)))
        outlet_send(ingest, (struct alert){.reason = "value",
                                           .severity = found.verdict.far,
                                           .time = ingest->now,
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
        struct finding_in_row found =
            judge_row(ingest, sequence->window, batch->values + at * batch->width, batch->width);
        if (found.verdict.side && !accept)
            show(ingest, found, batch, at);
        if (ingest->learn)
            policy_add_lines(ingest->model->policy, WARM_UP_LINES / METRIC_WARM_UP);
    }
}
