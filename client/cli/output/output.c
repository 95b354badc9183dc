#include "client/cli/output/output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client/cli/output/aligned_table.h"
#include "client/cli/output/format.h"
#include "client/cli/output/json.h"
#include "client/cli/output/write_all.h"
#include "client/lib/clock.h"
#include "client/lib/reply_value.h"

enum {
    BUFFER_BYTES = 64 << 10,
    PIPED_DIGITS = 10,
    TERMINAL_DIGITS = 6,
    PROGRESS_DELAY_MS = 300,
    PROGRESS_PERIOD_MS = 100,
};

struct output {
    bool json, terminal, colour, shows_progress;
    byte_array buffer;
    int error; // of the first write that failed

    bool in_row;
    enum style style;
    byte_array cell; // on its way into the table
    struct aligned_table table;

    bool progress_shown;
    int64_t progress_due;
};

struct output *output_new(void)
{
    struct output *out = NEW(struct output);
    out->terminal = isatty(STDOUT_FILENO);
    out->colour = out->terminal && colour_is_allowed();
    out->shows_progress = isatty(STDERR_FILENO) && !terminal_is_dumb();
    out->progress_due = clock_ms() + PROGRESS_DELAY_MS;
    return out;
}

void output_free(struct output *out)
{
    if (!out)
        return;
    ARRAY_FREE(out->buffer);
    ARRAY_FREE(out->cell);
    aligned_table_free(&out->table);
    free(out);
}

void output_set_json(struct output *out, bool json)
{
    out->json = json;
}

bool output_is_json(const struct output *out)
{
    return out->json;
}

bool output_is_terminal(const struct output *out)
{
    return out->terminal && !out->json;
}

size_t output_columns(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_col;
}

static void clear_progress(struct output *out)
{
    if (out->progress_shown)
        fputs("\r\033[K", stderr);
    out->progress_shown = false;
}

static void render_table(struct output *out)
{
    if (out->table.cells.count && !out->in_row)
        aligned_table_render(&out->table, out->colour, &out->buffer);
}

void output_flush(struct output *out)
{
    render_table(out);
    if (out->buffer.count && out->terminal)
        clear_progress(out);
    if (!out->error)
        out->error = write_all(STDOUT_FILENO, bytes_span(&out->buffer));
    out->buffer.count = 0;
}

static void flush_if_full(struct output *out)
{
    if (out->buffer.count + out->table.text.count >= BUFFER_BYTES)
        output_flush(out);
}

bool output_closed(const struct output *out)
{
    return out->error != 0;
}

bool output_finish(struct output *out, struct status *status)
{
    output_flush(out);
    clear_progress(out);
    if (fflush(stdout) != 0 && !out->error)
        out->error = errno;
    return !out->error || out->error == EPIPE ||
           FAIL(status, IO_ERROR, "cannot write to standard output: %s", strerror(out->error));
}

// ---- Rows

// Returns where the cell's text goes.
static byte_array *cell_begin(struct output *out, const char *key)
{
    bool first = !out->in_row;
    out->in_row = true;
    if (out->json) {
        ARRAY_PUSH(out->buffer, first ? '{' : ',');
        json_append_text(&out->buffer, span_of(key));
        ARRAY_PUSH(out->buffer, ':');
    } else if (out->terminal) {
        return &out->cell;
    } else if (!first) {
        ARRAY_PUSH(out->buffer, '\t');
    }
    return &out->buffer;
}

static void cell_end(struct output *out, const char *key, bool number)
{
    if (!output_is_terminal(out))
        return;
    aligned_table_add(&out->table, key, bytes_span(&out->cell), out->style, number);
    out->cell.count = 0;
    out->style = STYLE_PLAIN;
}

void row_text(struct output *out, const char *key, struct span text)
{
    byte_array *cell = cell_begin(out, key);
    if (out->json)
        json_append_text(cell, text);
    else
        format_escaped(cell, text, ESCAPE_CELL);
    cell_end(out, key, false);
}

void row_int(struct output *out, const char *key, int64_t number)
{
    format_int(cell_begin(out, key), number);
    cell_end(out, key, true);
}

void row_real(struct output *out, const char *key, double number)
{
    byte_array *cell = cell_begin(out, key);
    if (out->json)
        json_append_real(cell, number);
    else
        format_real(cell, number, out->terminal ? TERMINAL_DIGITS : PIPED_DIGITS);
    cell_end(out, key, false);
}

void row_value(struct output *out, const char *key, const nextsym_value *value)
{
    enum nextsym_type type = nextsym_type_of(value);
    if (type == NEXTSYM_TEXT) {
        row_text(out, key, value_span(value));
    } else if (type == NEXTSYM_REAL) {
        row_real(out, key, nextsym_real(value));
    } else {
        byte_array *cell = cell_begin(out, key);
        if (out->json || type != NEXTSYM_NIL)
            json_append_value(cell, value);
        cell_end(out, key, type == NEXTSYM_INT);
    }
}

void row_entries(struct output *out, const nextsym_value *map)
{
    for (size_t i = 0; i < nextsym_size(map); i++)
        row_value(out, nextsym_text(nextsym_key_at(map, i)), nextsym_at(map, i));
}

void output_entries(struct output *out, const nextsym_value *reply, const char *except)
{
    for (size_t i = 0; i < nextsym_size(reply); i++) {
        const char *key = nextsym_text(nextsym_key_at(reply, i));
        if (!strcmp(key, "ok") || !strcmp(key, "id") || (except && !strcmp(key, except)))
            continue;
        if (!out->json)
            row_text(out, "name", span_of(key));
        row_value(out, out->json ? key : "value", nextsym_at(reply, i));
        if (!out->json)
            row_end(out);
    }
    if (out->json)
        row_end(out);
}

void row_style(struct output *out, enum style style)
{
    out->style = style;
}

void row_end(struct output *out)
{
    if (output_is_terminal(out))
        aligned_table_end_row(&out->table);
    else if (!out->json)
        ARRAY_PUSH(out->buffer, '\n');
    else if (out->in_row)
        bytes_append(&out->buffer, span_of("}\n"));
    out->in_row = false;
    flush_if_full(out);
}

void output_new_table(struct output *out)
{
    render_table(out);
    aligned_table_free(&out->table);
}

// ---- Free text

void output_raw(struct output *out, struct span bytes)
{
    render_table(out);
    for (size_t at = 0; at < bytes.size; at += BUFFER_BYTES) {
        bytes_append(&out->buffer, span_slice(bytes, at, BUFFER_BYTES));
        flush_if_full(out);
    }
}

void output_text(struct output *out, struct span text)
{
    if (!out->terminal) {
        output_raw(out, text);
        return;
    }
    render_table(out);
    format_escaped(&out->buffer, text, ESCAPE_PROSE);
    flush_if_full(out);
}

void output_printf(struct output *out, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        abort(); // as mem.h does
    output_raw(out, (struct span){text, (size_t)size});
    free(text);
}

void output_style(struct output *out, enum style style)
{
    if (out->colour && !out->json)
        output_raw(out, style_code(style));
}

void output_json(struct output *out, const nextsym_value *value)
{
    render_table(out);
    json_append_value(&out->buffer, value);
    ARRAY_PUSH(out->buffer, '\n');
    flush_if_full(out);
}

// ---- Standard error

__attribute__((format(printf, 3, 0))) static void print_error(const char *before, const char *after,
                                                              const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    byte_array line = {0};
    bytes_append(&line, span_of(before));
    format_escaped(&line, span_of(text), ESCAPE_PROSE);
    bytes_append(&line, span_of(after));
    fwrite(line.items, 1, line.count, stderr);
    ARRAY_FREE(line);
}

void output_note(struct output *out, const char *format, ...)
{
    output_flush(out);
    clear_progress(out);
    va_list arguments;
    va_start(arguments, format);
    print_error("nextsym: ", "\n", format, arguments);
    va_end(arguments);
}

void output_progress(struct output *out, const char *format, ...)
{
    if (!out->shows_progress || clock_ms() < out->progress_due)
        return;
    out->progress_due = clock_ms() + PROGRESS_PERIOD_MS;
    out->progress_shown = true;
    va_list arguments;
    va_start(arguments, format);
    // With wrapping off, a long line stays one line, which a carriage return can replace.
    print_error("\r\033[K\033[?7l", "\033[?7h", format, arguments);
    va_end(arguments);
}
