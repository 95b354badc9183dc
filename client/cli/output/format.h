// Text and numbers as they are printed. Each function appends.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

// All escape control characters, which include the marks that reverse a line's direction.
enum escape {
    ESCAPE_CELL,  // backslash too, so that it can be undone: \\, \t, \n, \r, \xHH
    ESCAPE_PROSE, // but not backslash, tab or newline
    ESCAPE_JSON,  // the text must be UTF-8
};

// Whether it is printable ASCII without backslashes or quotes, which no escape changes.
bool text_is_plain(struct span text);
void format_escaped(byte_array *out, struct span text, enum escape escape);
void format_int(byte_array *out, int64_t number);
// As printf's %g would, to `digits` (at most 17) significant digits, but much faster.
void format_real(byte_array *out, double number, int digits);
// To 15 digits if they read back as the same number, and otherwise to 17.
void format_exact(byte_array *out, double number);
