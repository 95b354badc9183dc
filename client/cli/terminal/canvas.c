#include "client/cli/terminal/canvas.h"

#include <stdio.h>
#include <uniwidth.h>

#include "client/cli/output/format.h"
#include "common/text/characters.h"

#define ROW_END "\033[K\r\n"

void canvas_free(struct canvas *canvas)
{
    ARRAY_FREE(canvas->text);
    ARRAY_FREE(canvas->breaks);
}

void canvas_begin(struct canvas *canvas)
{
    terminal_size(&canvas->height, &canvas->width);
    canvas->text.count = canvas->breaks.count = 0;
    canvas->column = canvas->cursor_row = canvas->cursor_column = 0;
}

// The last column stays empty, since terminals differ on when they wrap from it.
size_t canvas_room(const struct canvas *canvas)
{
    return canvas->width - MIN(canvas->column + 1, canvas->width);
}

void canvas_next_row(struct canvas *canvas)
{
    if (canvas->screen == SCREEN_FULL && canvas->breaks.count + 1 == canvas->height) {
        canvas->column = canvas->width; // so nothing more fits
        return;
    }
    bytes_append(&canvas->text, span_of(ROW_END));
    ARRAY_PUSH(canvas->breaks, canvas->text.count);
    canvas->column = 0;
}

static void add_text(struct canvas *canvas, struct span text, bool wraps)
{
    byte_array escaped = {0};
    format_escaped(&escaped, text, ESCAPE_PROSE);
    for (struct span rest = bytes_span(&escaped); rest.size;) {
        struct character next = character_at(rest.data, rest.data + rest.size);
        struct span shown = {rest.data, next.size};
        size_t width = (size_t)MAX(0, uc_width(next.code, "UTF-8"));
        if (next.code == '\t' || next.code == '\n') {
            shown = span_of(next.code == '\t' ? "\\t" : "\\n");
            width = shown.size;
        }
        if (width > canvas_room(canvas) && !wraps)
            break;
        if (width > canvas_room(canvas))
            canvas_next_row(canvas);
        bytes_append(&canvas->text, shown);
        canvas->column += width;
        rest = span_slice(rest, next.size, SIZE_MAX);
    }
    ARRAY_FREE(escaped);
}

void canvas_put(struct canvas *canvas, enum style style, struct span text)
{
    bool styled = style != STYLE_PLAIN && colour_is_allowed();
    bytes_append(&canvas->text, styled ? style_code(style) : span_of(""));
    add_text(canvas, text, false);
    bytes_append(&canvas->text, styled ? style_code(STYLE_PLAIN) : span_of(""));
}

void canvas_wrap(struct canvas *canvas, struct span text)
{
    add_text(canvas, text, true);
}

void canvas_mark_cursor(struct canvas *canvas)
{
    canvas->cursor_row = canvas->breaks.count;
    canvas->cursor_column = canvas->column;
}

// A terminal takes a move of 0 for a move of 1.
static void add_move(byte_array *out, size_t distance, char direction)
{
    char code[32];
    snprintf(code, sizeof code, "\033[%zu%c", distance, direction);
    bytes_append(out, span_of(distance ? code : ""));
}

void canvas_show(struct canvas *canvas)
{
    size_t last_row = canvas->breaks.count;
    size_t first_row = last_row - MIN(last_row, canvas->height - 1);
    size_t cursor_row = canvas->cursor_row, end = canvas->text.count;
    if (cursor_row < first_row) { // the cursor stays in view
        first_row = cursor_row;
        last_row = first_row + canvas->height - 1;
        end = canvas->breaks.items[last_row] - strlen(ROW_END);
    }
    size_t start = first_row ? canvas->breaks.items[first_row - 1] : 0;
    byte_array out = {0};
    bytes_append(&out, span_of(canvas->screen == SCREEN_FULL ? "\033[H" : "\r"));
    add_move(&out, canvas->rows_above, 'A');
    bytes_append(&out, span_slice(bytes_span(&canvas->text), start, end - start));
    bytes_append(&out, span_of("\033[J\r"));
    if (canvas->screen == SCREEN_INLINE) {
        add_move(&out, last_row - cursor_row, 'A');
        add_move(&out, canvas->cursor_column, 'C');
        canvas->rows_above = cursor_row - first_row;
    }
    terminal_write(bytes_span(&out));
    ARRAY_FREE(out);
}

void canvas_erase(struct canvas *canvas)
{
    canvas_begin(canvas);
    canvas_show(canvas);
}
