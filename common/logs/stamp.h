// A log's own time. Only the gaps between lines matter, so a stamp is a day of the month and a time
// of day: nothing is guessed about years, zones, or the order of month and day.
#pragma once

#include "common/base/archive.h"

struct stamp {
    bool found;
    int64_t milliseconds; // from some midnight
    size_t columns_size;  // of the plain columns before it, if it is a count of seconds among them
};

// Near the start of `text`: a time of day, "yymmdd hhmmss", or a count of seconds or smaller units
// since 1970, or the kernel's "[seconds.micros]".
struct stamp stamp_find(struct span text);

// Runs by the stamps while they advance, and by the wall clock while they do not. It never goes
// back. Zeroed, it is ready.
struct log_clock {
    int64_t time, wall; // the reading when the stamps last advanced, and the wall clock then
    struct stamp latest;
    uint32_t behind; // lines in a row with stamps before `latest`
};

void log_clock_advance(struct log_clock *clock, struct stamp stamp, int64_t wall);
int64_t log_clock_read(const struct log_clock *clock, int64_t wall);
// The wall time at which it will read `time` if no line comes.
int64_t log_clock_wall(const struct log_clock *clock, int64_t time);

void log_clock_save(const struct log_clock *clock, struct writer *writer);
struct log_clock log_clock_load(struct reader *reader);
