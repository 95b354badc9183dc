#include "client/cli/commands/top/view.h"

#include <math.h>
#include <stdio.h>
#include <uniwidth.h>

#include "client/cli/output/aligned_table.h"
#include "client/cli/output/format.h"
#include "client/cli/output/sparkline.h"
#include "common/logs/clean.h"
#include "common/text/characters.h"

enum { HEAD_ROWS = 4, NAME_COLUMNS = 24 };

struct figure {
    char text[16];
};

// To three digits or so, with the unit that suits it. Each unit is `step` times the one before.
static struct figure scaled(double number, double step, const char *const *units)
{
    struct figure figure = {"-"};
    for (; number >= 999.5 && units[1]; units++)
        number /= step;
    if (!isnan(number))
        snprintf(figure.text, sizeof figure.text, "%.3g%s", number, *units);
    return figure;
}

static struct figure as_count(double number)
{
    return scaled(number, 1000, (const char *[]){"", "k", "M", "G", "T", NULL});
}

static struct figure as_size(double bytes)
{
    return scaled(bytes, 1024, (const char *[]){" B", " KiB", " MiB", " GiB", " TiB", NULL});
}

static void draw_summary(struct canvas *canvas, const struct daemon_stats *daemon, bool answering)
{
    char text[160];
    long minutes = (long)daemon->uptime_seconds / 60;
    snprintf(text, sizeof text, "nextsymd  up %ldd %02ld:%02ld  memory %s of %s  models %zu",
             minutes / 1440, minutes / 60 % 24, minutes % 60, as_size(daemon->memory_bytes).text,
             as_size(daemon->max_memory_bytes).text, daemon->ranked.count);
    canvas_put(canvas, STYLE_BOLD, span_of(text));
    canvas_next_row(canvas);
    snprintf(text, sizeof text, "requests/s %s  errors %s  clients %s  (q quits)",
             as_count(daemon->request_rate).text, as_count(daemon->errors).text,
             as_count(daemon->connections).text);
    canvas_put(
        canvas, answering ? STYLE_PLAIN : STYLE_RED,
        span_of(answering ? text : "The daemon does not answer; waiting for it.  (q quits)"));
    canvas_next_row(canvas);
}

static void add_figure(struct aligned_table *table, const char *key, struct figure figure)
{
    aligned_table_add(table, key, span_of(figure.text), STYLE_PLAIN, true);
}

static void add_row(struct aligned_table *table, const struct trend *trend)
{
    byte_array name = {0};
    format_escaped(&name, span_of(trend->name), ESCAPE_CELL);
    struct span shown = bytes_span(&name);
    while (u8_width((const uint8_t *)shown.data, shown.size, "UTF-8") > NAME_COLUMNS)
        shown = utf8_drop_last(shown);
    aligned_table_add(table, "model", shown, STYLE_PLAIN, false);
    ARRAY_FREE(name);
    add_figure(table, "symbols/s", as_count(trend->rate));
    add_figure(table, "learned", as_count(trend->observed));
    add_figure(table, "memory", as_size(trend->memory_bytes));
    add_figure(table, "alerts", as_count(trend->alerts));
    add_figure(table, "bits", as_count(round(100 * trend->bits) / 100));
    aligned_table_end_row(table);
}

static void draw_sparkline(struct canvas *canvas, const struct trend *trend)
{
    canvas_put(canvas, STYLE_PLAIN, span_of("  "));
    size_t first = TREND_LENGTH - MIN(TREND_LENGTH, canvas_room(canvas));
    while (first < TREND_LENGTH && isnan(trend->past[first]))
        first++;
    float highest = 0;
    for (size_t i = first; i < TREND_LENGTH; i++)
        highest = fmaxf(highest, trend->past[i]);
    byte_array line = {0};
    for (size_t i = first; i < TREND_LENGTH; i++)
        bytes_append(&line,
                     span_of(isnan(trend->past[i]) ? " " : sparkline_bar(trend->past[i], highest)));
    canvas_put(canvas, STYLE_CYAN, bytes_span(&line));
    ARRAY_FREE(line);
}

static void draw_models(struct canvas *canvas, struct trend *const *trends, size_t count)
{
    struct aligned_table table = {0};
    byte_array rendered = {0};
    for (size_t i = 0; i < count; i++)
        add_row(&table, trends[i]);
    aligned_table_render(&table, false, &rendered);
    struct span rest = bytes_span(&rendered);
    canvas_put(canvas, STYLE_DIM, line_take(&rest));
    canvas_put(canvas, STYLE_DIM, span_of("  bits a symbol, over time"));
    for (size_t i = 0; i < count; i++) {
        canvas_next_row(canvas);
        canvas_put(canvas, trends[i]->alerted ? STYLE_RED : STYLE_PLAIN, line_take(&rest));
        draw_sparkline(canvas, trends[i]);
    }
    ARRAY_FREE(rendered);
    aligned_table_free(&table);
}

void view_draw(struct canvas *canvas, const struct daemon_stats *daemon, bool answering)
{
    canvas_begin(canvas);
    draw_summary(canvas, daemon, answering);
    canvas_next_row(canvas);
    size_t count = MIN(daemon->ranked.count, canvas->height - MIN(canvas->height, HEAD_ROWS));
    if (count)
        draw_models(canvas, daemon->ranked.items, count);
    else if (!daemon->ranked.count)
        canvas_put(canvas, STYLE_DIM, span_of("No models yet: `nextsym learn -m NAME` makes one."));
    canvas_show(canvas);
}
