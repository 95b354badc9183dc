// A log's own time: when each event happened, and a clock that runs with the log.
#pragma once

#include "common/base/archive.h"
#include "common/logs/stamp.h"

// When an event happened. A year, month or day that its stamp lacks is the one nearest to the event
// before it, or at first the latest that is not ahead of the wall clock.
struct log_time {
    int64_t milliseconds; // since 1970: in UTC if `zoned`, and otherwise as the log's clock read
    int16_t offset;       // in minutes east of UTC, if `zoned`
    bool zoned;
    bool stamped; // if not, this is the time of the event before it, or at first the wall clock's
};

// Runs by the stamps while they advance, and by the wall clock while they do not. It never goes
// back, and does not jump with daylight saving or between hosts in different zones. Zeroed, it is
// ready.
struct log_clock {
    int64_t time, wall;   // the reading when the stamps last advanced, and the wall clock then
    int64_t latest;       // the stamp that did that, as `log_time` gives it
    uint64_t origin;      // a hash of the host by whose zone `latest` is given; 0 before any stamp
    uint32_t behind;      // lines in a row with stamps before `latest`
    bool leading;         // the last stamp began its line
    struct log_time last; // of the last event with a stamp
    // That event's date, as written and as a time, and the order in which numeric dates are read.
    enum stamp_kind kind;
    struct stamp_date date;
    int64_t midnight;
    unsigned order;
};

// `wall` is in milliseconds since 1970.
struct log_time log_clock_advance(struct log_clock *clock, const struct stamp *stamp,
                                  struct span host, int64_t wall);
// The time for something that has no stamp.
struct log_time log_clock_last(const struct log_clock *clock, int64_t wall);
int64_t log_clock_read(const struct log_clock *clock, int64_t wall);
// The wall time at which it will read `time` if no line comes.
int64_t log_clock_wall(const struct log_clock *clock, int64_t time);

void log_clock_save(const struct log_clock *clock, struct writer *writer);
struct log_clock log_clock_load(struct reader *reader);
