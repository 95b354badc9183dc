// The ways in which a table's rows are written.
#pragma once

#include "client/cli/reader/table/columns.h"

// A table's columns must show within this many lines.
enum { MOST_TITLE_LINES = 100 };

struct row_syntax {
    void *(*open)(struct row_sink sink);
    // `line` has no line end.
    bool (*read)(void *state, struct span line, uint64_t number, struct status *status);
    // Comes at the end of the file.
    bool (*finish)(void *state, struct status *status);
    void (*close)(void *state);
};

// Cells between commas, semicolons, tabs or bars, under a header.
extern const struct row_syntax csv_syntax;
// An object on each line. A nested field is named by its path, as in `user.id`.
extern const struct row_syntax json_syntax;
