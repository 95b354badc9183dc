// The time stamp of a log line, as it is written. `log_clock` works out what it leaves unsaid.
#pragma once

#include <stdint.h>

#include "common/base/span.h"

// How much a stamp says.
enum stamp_kind {
    STAMP_NONE,
    STAMP_UPTIME,       // time since the machine started
    STAMP_EPOCH,        // time since 1970
    STAMP_TIME,         // a time of day, as do all that follow
    STAMP_DAY,          // and a day, in a month whose name is unknown
    STAMP_MONTH,        // and a month
    STAMP_DATE,         // and a year
    STAMP_NUMERIC_DATE, // as 01/02/2027 or 01/02/03: `date` holds the numbers in the order written
    STAMP_KINDS,
};

struct stamp_date {
    int16_t year, month, day;
};

struct stamp {
    int64_t milliseconds; // since its midnight, the machine's start or 1970
    struct stamp_date date;
    int16_t offset; // in minutes east of UTC
    enum stamp_kind kind;
    bool zoned;         // it has an offset
    bool day_first;     // the likelier order of a numeric date
    bool like_syslog;   // a month's name and no year
    bool after_columns; // it is a count of seconds in a table, after a record's number and names
    uint8_t from, to;   // in the text
};

// The first stamp near the start of `text`. One within a name gives way to a later one with a date.
struct stamp stamp_find(struct span text);

// The start of the last text that had a time of day, up to its seconds. Zeroed, it is ready.
struct stamp_memo {
    struct stamp stamp; // as far as that
    char text[104];
};

// The same, but quicker while texts start with the same minute.
struct stamp stamp_find_again(struct span text, struct stamp_memo *memo);
