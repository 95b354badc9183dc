// A time that a user gave, set against the times in logs.
#pragma once

#include "client/cli/logs/log_paths.h"
#include "client/cli/moment.h"
#include "common/logs/log_clock.h"

// Parses an option that was given. If it lacks a date or a year, it is the last such time in the
// logs, which are read to find that; or if they cannot be read twice, the last before now.
bool log_moment_parse(struct cli *cli, const char *option, const struct log_paths *logs,
                      struct moment *moment);
// What the log's own clock read, in milliseconds since 1970.
int64_t log_time_reading(struct log_time time);
// In UTC. A time without a zone is local.
int64_t log_time_instant(struct log_time time);
// Milliseconds from the moment to the time. A moment without a zone is by the log's own clock.
int64_t log_time_since(struct log_time time, struct moment moment);

struct time_text {
    char text[40];
};
// As "2027-01-02 14:05:00", with the offset if it has one.
struct time_text log_time_text(struct log_time time);
