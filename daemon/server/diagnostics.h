// The daemon's own messages, on standard error. They must never hold symbols, and the engine's
// messages may quote them: of a refused request, report the code alone.
#pragma once

#include <stdbool.h>
#include <syslog.h> // the priorities
#include <time.h>

void diagnostic_print(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));
// For what peers can cause at will: true at most once a second. `last` starts at 0.
bool diagnostic_due(time_t *last);
