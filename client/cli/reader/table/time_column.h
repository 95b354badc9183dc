// Reads the times of one column, whose other cells settle what 01/02/2024 means.
#pragma once

#include <stdint.h>

#include "common/base/quote.h"
#include "common/base/status.h"

struct row_time {
    int64_t whole;     // milliseconds, or the whole part of a plain number
    uint32_t fraction; // in billionths of that
    int32_t day_shift; // days to add if its date has the day first after all
};

enum date_order { MONTH_FIRST, DAY_FIRST, DATE_ORDERS };

// Zeroed, it has read nothing.
struct time_column {
    int kind;                    // of its cells, which must agree
    uint64_t kind_line;          // of the first
    uint64_t shown[DATE_ORDERS]; // the line of a date that can only have this order, or 0
    uint64_t doubtful_line;      // of the first date that can have either, or 0
    struct quoted doubtful_cell;
};

// Takes a date, a time of day, both, or any number that rises with time.
bool time_column_read(struct time_column *column, struct span cell, uint64_t line,
                      struct row_time *time, struct status *status);
// Whether some dates may have either order.
bool time_column_in_doubt(const struct time_column *column);
// In seconds since 1970; 0 for a time of day, or a number that does not count from then.
double time_column_instant(const struct time_column *column, struct row_time time);
// Always false.
bool time_column_refuse(const struct time_column *column, struct status *status);

static inline int row_time_compare(struct row_time a, struct row_time b, enum date_order order)
{
    const int64_t day = order == DAY_FIRST ? 24 * 3600 * 1000 : 0;
    int64_t x = a.whole + day * a.day_shift, y = b.whole + day * b.day_shift;
    return x != y ? (x > y) - (x < y) : (a.fraction > b.fraction) - (a.fraction < b.fraction);
}
