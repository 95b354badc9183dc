// A picture that is built up row by row, and replaces the one before it on the terminal in one
// write. All text is escaped here.
#pragma once

#include "client/cli/output/style.h"
#include "client/cli/terminal/terminal.h"
#include "common/base/mem.h"

// Zeroed but for `screen`, it is ready.
struct canvas {
    enum screen screen;
    size_t height, width; // of the terminal, from `canvas_begin` on

    byte_array text;
    ARRAY(size_t) breaks; // where each row but the first starts in `text`
    size_t column;
    size_t cursor_row, cursor_column;
    size_t rows_above; // the cursor, in the canvas that is on the terminal
};

void canvas_free(struct canvas *canvas);

void canvas_begin(struct canvas *canvas);
// Adds what fits in the row.
void canvas_put(struct canvas *canvas, enum style style, struct span text);
// Adds all of it, on as many rows as it takes.
void canvas_wrap(struct canvas *canvas, struct span text);
// Of too many rows, those far from the cursor are left out inline, and the last on the full screen.
void canvas_next_row(struct canvas *canvas);
// Columns left in the row.
size_t canvas_room(const struct canvas *canvas);
// The cursor of an inline canvas will stand here.
void canvas_mark_cursor(struct canvas *canvas);
void canvas_show(struct canvas *canvas);

// Takes an inline canvas off the terminal, and leaves the cursor where it began.
void canvas_erase(struct canvas *canvas);
