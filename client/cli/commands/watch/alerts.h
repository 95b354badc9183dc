// Alerts, as a paragraph for a person or a row for a program.
#pragma once

#include "feed.h"

// `file` is NULL unless there are several.
void alert_print(struct output *out, const nextsym_value *alert, const char *file, int64_t line);
// A log's line without its colour codes, and cut short if it is very long.
void log_line_print(struct output *out, struct span line);
