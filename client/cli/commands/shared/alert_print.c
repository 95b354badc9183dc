#include "client/cli/commands/shared/alert_print.h"

#include <inttypes.h>

#include "common/logs/clean.h"

enum { SHOWN_BYTES = 400, SHOWN_LINES = 4 };

// A choice after the first is shown if it is at least this likely.
#define WORTH_SHOWING 0.25

static struct span name_of(const nextsym_value *choice)
{
    const nextsym_value *template = nextsym_get(choice, "template");
    return value_span(template ? template : nextsym_get(choice, "symbol"));
}

void log_line_print(struct output *out, struct span line)
{
    byte_array storage = {0};
    struct span shown = line_without_colours(line, &storage);
    size_t size = MIN(shown.size, SHOWN_BYTES);
    while (size && size < shown.size && (shown.data[size] & 0xc0) == 0x80)
        size--;
    output_text(out, span_slice(shown, 0, size));
    output_printf(out, size < shown.size ? "...\n" : "\n");
    ARRAY_FREE(storage);
}

// Of a long stack trace, the first lines and the last.
static void print_event(struct output *out, struct span text)
{
    const char *end;
    for (size_t count = 0; (end = memchr(text.data, '\n', text.size)); count++) {
        size_t size = (size_t)(end - text.data);
        if (count <= SHOWN_LINES) {
            output_printf(out, "  ");
            log_line_print(out, count < SHOWN_LINES ? span_slice(text, 0, size) : span_of("..."));
        }
        text = span_slice(text, size + 1, text.size);
    }
    output_printf(out, "  ");
    log_line_print(out, text);
}

static void print_heading(struct output *out, const nextsym_value *alert, struct origin origin)
{
    static const char *const reasons[][2] = {{"new_template", "new template"},
                                             {"new_symbol", "new symbol"},
                                             {"transition", "surprising transition"},
                                             {"mix", "unusual mix"},
                                             {"early_end", "early end"}};
    const char *reason = nextsym_text(nextsym_get(alert, "reason"));
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (strcmp(reason, reasons[i][0]) == 0)
            reason = reasons[i][1];
    output_text(out, span_of(origin.name ? origin.name : "line"));
    output_printf(out, "%c%" PRId64 ": ", origin.name ? ':' : ' ', origin.line);
    output_style(out, STYLE_YELLOW);
    output_text(out, span_of(reason));
    output_style(out, STYLE_PLAIN);
    if (nextsym_get(alert, "sequence")) {
        output_printf(out, " in ");
        output_text(out, value_span(nextsym_get(alert, "sequence")));
    }
    output_printf(out, ", %.1f bits", nextsym_real(nextsym_get(alert, "bits")));
    int64_t repeats = nextsym_int(nextsym_get(alert, "repeats"));
    if (repeats)
        output_printf(out, " (and %" PRId64 " like it before)", repeats);
    output_printf(out, "\n");
}

static void print_expected(struct output *out, const nextsym_value *choice)
{
    double percent = 100 * nextsym_real(nextsym_get(choice, "p"));
    output_printf(out, "  expected (%.*f%%) ", percent > 99 || percent < 1 ? 2 : 0, percent);
    if (nextsym_get(choice, "count"))
        output_printf(out, "%" PRId64 ", not %" PRId64 ", of ",
                      nextsym_int(nextsym_get(choice, "count")),
                      nextsym_int(nextsym_get(choice, "found")));
    log_line_print(out, name_of(choice));
}

static void print_paragraph(struct output *out, const nextsym_value *alert, struct origin origin)
{
    struct span text = value_span(nextsym_get(alert, "text"));
    print_heading(out, alert, origin);
    print_event(out, text);
    output_style(out, STYLE_DIM);
    // In a line of JSON, or of many symbols, the odd part is hard to see.
    if (nextsym_get(alert, "symbol") &&
        (span_starts_with(text, span_of("{")) || !nextsym_get(alert, "template"))) {
        output_printf(out, "  found ");
        log_line_print(out, name_of(alert));
    }
    const nextsym_value *expected = nextsym_get(alert, "expected");
    VALUE_EACH(choice, expected)
    if (choice == nextsym_at(expected, 0) ||
        nextsym_real(nextsym_get(choice, "p")) >= WORTH_SHOWING)
        print_expected(out, choice);
    output_style(out, STYLE_PLAIN);
}

static void print_cells(struct output *out, const nextsym_value *alert)
{
    const nextsym_value *likeliest = nextsym_at(nextsym_get(alert, "expected"), 0);
    row_value(out, "reason", nextsym_get(alert, "reason"));
    row_value(out, "bits", nextsym_get(alert, "bits"));
    row_value(out, "text", nextsym_get(alert, "text"));
    row_text(out, "expected", name_of(likeliest));
    row_value(out, "p", nextsym_get(likeliest, "p"));
}

static void print_members(struct output *out, const nextsym_value *alert)
{
    for (size_t i = 0; i < nextsym_size(alert); i++) {
        const char *key = nextsym_text(nextsym_key_at(alert, i));
        if (strcmp(key, "line") != 0)
            row_value(out, key, nextsym_at(alert, i));
    }
}

void alert_print(struct output *out, const nextsym_value *alert, struct origin origin)
{
    if (output_is_terminal(out)) {
        print_paragraph(out, alert, origin);
        return;
    }
    if (origin.name)
        row_text(out, origin.kind, span_of(origin.name));
    row_int(out, "line", origin.line);
    (output_is_json(out) ? print_members : print_cells)(out, alert);
    row_end(out);
}
