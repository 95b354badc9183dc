// Colour and emphasis on a terminal.
#pragma once

#include "common/base/span.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_BLUE,
    STYLE_MAGENTA,
    STYLE_CYAN,
};

// The terminal's code for it.
struct span style_code(enum style style);
// A colour that depends on the name alone.
enum style style_for_name(struct span name);

bool terminal_is_dumb(void);
// Whether the environment allows colour, on whatever terminal there is.
bool colour_is_allowed(void);
