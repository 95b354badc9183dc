#include "client/cli/commands/shared/alert_print.h"

#include <inttypes.h>
#include <syslog.h>

#include "client/cli/output/format.h"
#include "client/cli/output/json.h"
#include "common/logs/clean.h"
#include "common/text/characters.h"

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
    size_t size = utf8_cut(shown, SHOWN_BYTES).size;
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

bool alert_is_high(const nextsym_value *alert)
{
    return strcmp(nextsym_text(nextsym_get(alert, "severity")), "high") == 0;
}

// A line end in users' text would let it pass for another alert.
static void print_inline(struct output *out, const nextsym_value *value)
{
    byte_array storage = {0}, shown = {0};
    format_escaped(&shown, line_without_colours(value_span(value), &storage), ESCAPE_PROSE);
    ARRAY_EACH (character, shown)
        if (*character == '\n')
            *character = ' ';
    output_raw(out, bytes_span(&shown));
    ARRAY_FREE(shown);
    ARRAY_FREE(storage);
}

static const struct rank {
    const char *label;
    enum style style;
    int priority;
} high = {"HIGH", STYLE_RED, LOG_CRIT}, low = {"low", STYLE_YELLOW, LOG_WARNING},
  resolved = {"resolved", STYLE_GREEN, LOG_NOTICE};

static const struct rank *rank_of(const nextsym_value *alert)
{
    if (nextsym_get(alert, "resolves"))
        return &resolved;
    return alert_is_high(alert) ? &high : &low;
}

static void print_summary(struct output *out, const nextsym_value *alert)
{
    const struct rank *rank = rank_of(alert);
    output_style(out, rank->style);
    output_printf(out, "%s: ", rank->label);
    output_style(out, STYLE_PLAIN);
    output_style(out, rank == &high ? STYLE_BOLD : STYLE_PLAIN);
    print_inline(out, nextsym_get(alert, "summary"));
    output_style(out, STYLE_PLAIN);
}

static void print_identity(struct output *out, const nextsym_value *alert)
{
    output_printf(out, "alert %" PRId64, nextsym_int(nextsym_get(alert, "number")));
    if (nextsym_get(alert, "resolves"))
        output_printf(out, " ends %" PRId64, nextsym_int(nextsym_get(alert, "resolves")));
    output_printf(out, " at ");
    print_inline(out, nextsym_get(alert, "time"));
    if (nextsym_get(alert, "sequence")) {
        output_printf(out, " in ");
        print_inline(out, nextsym_get(alert, "sequence"));
    }
}

void alert_print_for_journal(struct output *out, const nextsym_value *alert, const char *model)
{
    output_printf(out, "<%d>", rank_of(alert)->priority);
    print_summary(out, alert);
    output_printf(out, " (%s, ", model);
    print_identity(out, alert);
    output_printf(out, ")\n");
}

static void print_heading(struct output *out, const nextsym_value *alert, struct origin origin)
{
    print_summary(out, alert);
    output_printf(out, "\n  ");
    output_style(out, STYLE_DIM);
    print_identity(out, alert);
    output_printf(out, ", ");
    output_text(out, span_of(origin.name ? origin.name : "line"));
    output_printf(out, "%c%" PRId64, origin.name ? ':' : ' ', origin.line);
    int64_t repeats = nextsym_int(nextsym_get(alert, "repeats"));
    if (repeats)
        output_printf(out, " (and %" PRId64 " like it before)", repeats);
    output_style(out, STYLE_PLAIN);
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

static void print_row(struct output *out, const nextsym_value *alert, struct origin origin)
{
    if (origin.name)
        row_text(out, origin.kind, span_of(origin.name));
    row_int(out, "line", origin.line);
    const nextsym_value *likeliest = nextsym_at(nextsym_get(alert, "expected"), 0);
    row_value(out, "reason", nextsym_get(alert, "reason"));
    row_value(out, "bits", nextsym_get(alert, "bits"));
    row_value(out, "text", nextsym_get(alert, "text"));
    row_text(out, "expected", name_of(likeliest));
    row_value(out, "p", nextsym_get(likeliest, "p"));
    row_value(out, "severity", nextsym_get(alert, "severity"));
    row_value(out, "time", nextsym_get(alert, "time"));
    row_value(out, "summary", nextsym_get(alert, "summary"));
    row_end(out);
}

static void append_member(byte_array *json, bool first, struct span key)
{
    ARRAY_PUSH(*json, first ? '{' : ',');
    json_append_text(json, key);
    ARRAY_PUSH(*json, ':');
}

void alert_append_json(byte_array *json, const nextsym_value *alert, struct origin origin)
{
    if (origin.name) {
        append_member(json, true, span_of(origin.kind));
        json_append_text(json, span_of(origin.name));
    }
    append_member(json, !origin.name, span_of("line"));
    format_int(json, origin.line);
    for (size_t i = 0; i < nextsym_size(alert); i++) {
        struct span key = value_span(nextsym_key_at(alert, i));
        if (span_equal(key, span_of("line")))
            continue;
        append_member(json, false, key);
        json_append_value(json, nextsym_at(alert, i));
    }
    bytes_append(json, span_of("}\n"));
}

static void print_json(struct output *out, const nextsym_value *alert, struct origin origin)
{
    byte_array json = {0};
    alert_append_json(&json, alert, origin);
    output_raw(out, bytes_span(&json));
    ARRAY_FREE(json);
}

void alert_print(struct output *out, const nextsym_value *alert, struct origin origin)
{
    if (output_is_terminal(out))
        print_paragraph(out, alert, origin);
    else if (output_is_json(out))
        print_json(out, alert, origin);
    else
        print_row(out, alert, origin);
}
