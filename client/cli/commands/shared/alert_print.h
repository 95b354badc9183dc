// Alerts, as a paragraph for a person or a row for a program.
#pragma once

#include "client/cli/cli.h"

struct origin {
    const char *kind, *name; // such as "file" and its path; `name` is NULL if there is only one
    int64_t line;
};

bool alert_is_high(const nextsym_value *alert);
// One line, with its line end.
void alert_append_json(byte_array *json, const nextsym_value *alert, struct origin origin);
// One line after a syslog priority, as systemd reads from a service's standard output.
void alert_print_for_journal(struct output *out, const nextsym_value *alert, const char *model);
void alert_print(struct output *out, const nextsym_value *alert, struct origin origin);
// A log's line without its colour codes, and cut short if it is very long.
void log_line_print(struct output *out, struct span line);
