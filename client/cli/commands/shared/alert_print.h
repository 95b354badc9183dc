// Alerts, as a paragraph for a person or a row for a program.
#pragma once

#include "client/cli/cli.h"

struct origin {
    const char *kind, *name; // such as "file" and its path; `name` is NULL if there is only one
    int64_t line;
};

void alert_print(struct output *out, const nextsym_value *alert, struct origin origin);
// A log's line without its colour codes, and cut short if it is very long.
void log_line_print(struct output *out, struct span line);
