// The names in dates, and days counted from 1970.
#pragma once

#include <stdint.h>

#include "common/base/span.h"

// In milliseconds.
#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

// From 1 to 12, for a month's name or its abbreviation in the commoner languages; otherwise 0.
int calendar_month(struct span word);
bool calendar_is_weekday(struct span word);
// A month, weekday, time zone, AM or PM, where it is surely no other word.
bool word_is_calendar(struct span word);
// Whether it is the abbreviation of a time zone.
bool calendar_is_zone(struct span word);
// Sets the zone's minutes east of UTC. False if there is no such zone, or more than one.
bool calendar_zone_offset(struct span word, int *minutes);

// `month` may lie outside the year, and `day` past the month's end.
int64_t calendar_days(int year, int month, int day);
// The year and month in which a time lies, as 12 * year + month - 1.
int calendar_month_of(int64_t milliseconds);
