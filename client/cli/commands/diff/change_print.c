#include "client/cli/commands/diff/change_print.h"

#include <inttypes.h>
#include <math.h>

#include "client/cli/output/sparkline.h"
#include "common/logs/clean.h"
#include "common/text/characters.h"

enum { GRAPH_BARS = 32, LEAST_BARS = 8, LEAST_GRAPHED = 8 };
enum { EVENT_LINES = 6, EVENT_BYTES = 500 };

// A mean, without digits that say nothing.
static double rounded(double count)
{
    double steps = count < 1 ? 100 : count < 10 ? 10 : 1;
    return round(count * steps) / steps;
}

// ---- Rows

// A number is as it was written, or if it has its unit attached, in seconds or bytes.
static void row_values(struct output *out, struct value_change value)
{
    if (isnan(value.before->number) || isnan(value.after->number)) {
        row_text(out, "before", bytes_span(&value.before->text));
        row_text(out, "after", bytes_span(&value.after->text));
        return;
    }
    const struct slot_value *model = value.after->number != 0 ? value.after : value.before;
    double written =
        log_value_quantity(&(struct log_value){.text = bytes_span(&model->text)}).number;
    double unit = model->number != 0 ? model->number : 1;
    row_real(out, "before", value.before->number * written / unit);
    row_real(out, "after", value.after->number * written / unit);
}

static void print_row(struct output *out, const struct comparison *comparison,
                      const struct change *change)
{
    byte_array template = {0};
    template_text(comparison->miner, change->template, &template);
    row_text(out, "change", span_of(change_name(change->kind)));
    row_text(out, "file", span_of(change->excerpt->file));
    row_int(out, "line", (int64_t)change->excerpt->event.line);
    row_text(out, "text", bytes_span(&change->excerpt->event.text));
    row_text(out, "template", bytes_span(&template));
    if (change->kind == CHANGE_VALUE) {
        row_values(out, change->value);
    } else {
        row_real(out, "before", rounded(change->expected));
        row_int(out, "after", (int64_t)change->tally->counts[SIDE_AFTER]);
    }
    if (change->kind == CHANGE_VALUE && output_is_json(out))
        row_text(out, "name", change->value.name);
    row_end(out);
    ARRAY_FREE(template);
}

// ---- Paragraphs

static void print_figures(struct output *out, const struct change *change)
{
    uint64_t count = change->tally->counts[SIDE_AFTER];
    if (change->kind == CHANGE_VALUE) {
        output_text(out, change->value.name.size ? change->value.name : span_of("it"));
        output_printf(out, " was ");
        output_text(out, bytes_span(&change->value.before->text));
        output_printf(out, ", now ");
        output_text(out, bytes_span(&change->value.after->text));
        return;
    }
    output_printf(out, count == 1 ? "once" : "%" PRIu64 " times", count);
    if (change->kind != CHANGE_NEW)
        output_printf(out, ", usually %.15g", rounded(change->expected));
    if (change->precedented)
        output_printf(out, " (but as many at some earlier time)");
}

// The rate before and after, on one scale.
static void print_graph(struct output *out, const struct comparison *comparison,
                        const struct tally *tally)
{
    const struct period before = comparison->graphed, after = comparison->after.period;
    double share = (double)(before.to - before.from) /
                   (double)(before.to - before.from + after.to - after.from);
    size_t first =
        (size_t)fmax(LEAST_BARS, fmin(round(share * GRAPH_BARS), GRAPH_BARS - LEAST_BARS));
    double rates[GRAPH_BARS], highest = 0;
    timeline_rates(&tally->timelines[SIDE_BEFORE], before, rates, first);
    timeline_rates(&tally->timelines[SIDE_AFTER], after, rates + first, GRAPH_BARS - first);
    for (size_t i = 0; i < GRAPH_BARS; i++)
        highest = fmax(highest, rates[i]);
    output_style(out, STYLE_CYAN);
    for (size_t i = 0; i < GRAPH_BARS; i++)
        output_printf(out, "%s%s", i == first ? "│" : "", sparkline_bar(rates[i], highest));
    output_style(out, STYLE_PLAIN);
    output_printf(out, "  ");
}

static bool has_graph(const struct comparison *comparison, const struct change *change)
{
    const struct timeline *timelines = change->tally->timelines;
    return change->kind != CHANGE_VALUE &&
           timelines[SIDE_BEFORE].count + timelines[SIDE_AFTER].count >= LEAST_GRAPHED &&
           (comparison->by_time ||
            (stretch_is_timed(&comparison->after) &&
             stretch_is_timed(comparison->baselines.items + comparison->baselines.count - 1)));
}

// A line number of 0 is left blank.
static void print_line(struct output *out, int width, uint64_t line, struct span text,
                       bool is_context)
{
    byte_array storage = {0};
    text = line_without_colours(text, &storage);
    // Context is cut to one line of the terminal, after its number and before "...".
    size_t room = MAX(output_columns(), USUAL_COLUMNS) - (size_t)width - 6;
    size_t size = utf8_cut(text, is_context ? room : EVENT_BYTES).size;
    output_style(out, is_context ? STYLE_DIM : STYLE_PLAIN);
    output_printf(out, "%*.0" PRIu64 " %c ", width, line, is_context ? ' ' : '>');
    output_text(out, span_slice(text, 0, size));
    output_printf(out, "%s", size < text.size ? "..." : "");
    output_style(out, STYLE_PLAIN);
    output_printf(out, "\n");
    ARRAY_FREE(storage);
}

static void print_context(struct output *out, int width, const struct numbered_text *context)
{
    if (context->line)
        print_line(out, width, context->line, bytes_span(&context->text), true);
}

// Of a long event, the first lines and the last.
static void print_excerpt(struct output *out, const struct excerpt *excerpt, bool with_context)
{
    int width =
        3 + (int)log10((double)MAX(excerpt->event.line, excerpt->after[CONTEXT_LINES - 1].line));
    for (size_t i = CONTEXT_LINES; with_context && i--;)
        print_context(out, width, excerpt->before + i);
    struct span rest = bytes_span(&excerpt->event.text);
    for (size_t count = 0; rest.size; count++) {
        struct span line = line_take(&rest);
        if (count <= EVENT_LINES || !rest.size)
            print_line(out, width, count ? 0 : excerpt->event.line,
                       count == EVENT_LINES && rest.size ? span_of("...") : line, false);
    }
    for (size_t i = 0; with_context && i < CONTEXT_LINES; i++)
        print_context(out, width, excerpt->after + i);
}

static void print_paragraph(struct output *out, const struct comparison *comparison,
                            const struct change *change)
{
    static const enum style styles[] = {STYLE_RED, STYLE_MAGENTA, STYLE_YELLOW, STYLE_BLUE,
                                        STYLE_GREEN};
    output_style(out, styles[change->kind]);
    output_printf(out, "%-8s ", change_name(change->kind));
    output_style(out, STYLE_PLAIN);
    if (has_graph(comparison, change))
        print_graph(out, comparison, change->tally);
    print_figures(out, change);
    output_printf(out, "  ");
    output_text(out, span_of(change->excerpt->file));
    output_printf(out, ":%" PRIu64, change->excerpt->event.line);
    output_printf(out, "\n");
    // The neighbours of a line that comes all the time say nothing about it.
    print_excerpt(out, change->excerpt,
                  change->kind == CHANGE_NEW || change->kind == CHANGE_MORE ||
                      !comparison->by_time);
}

static void print_heading(struct output *out, const struct comparison *comparison)
{
    struct log_time end = comparison->start, earlier = end;
    end.milliseconds += comparison->after.period.to;
    earlier.milliseconds += comparison->graphed.from;
    output_printf(out, "From %s to %s, against what came before.\nGraphs start at %s.\n\n",
                  log_time_text(comparison->start).text, log_time_text(end).text,
                  log_time_text(earlier).text);
}

void changes_print(struct output *out, const struct comparison *comparison,
                   const change_array *changes, size_t limit)
{
    bool terminal = output_is_terminal(out);
    if (terminal && comparison->by_time && changes->count)
        print_heading(out, comparison);
    for (size_t i = 0; i < MIN(changes->count, limit) && !output_closed(out); i++) {
        if (terminal && i)
            output_printf(out, "\n");
        (terminal ? print_paragraph : print_row)(out, comparison, changes->items + i);
    }
    if (terminal && changes->count > limit)
        output_printf(out, "\nThese are the first %zu of %zu changes; -k N shows more.\n", limit,
                      changes->count);
}
