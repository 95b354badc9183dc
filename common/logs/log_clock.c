#include "common/logs/log_clock.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "common/logs/calendar.h"

// After this many lines in a row with earlier stamps, the log is taken to have started again.
enum { MOST_BEHIND = 1000 };
// A stamp may follow a bracket or a priority, and still begin its line.
enum { LEADING_BYTES = 8 };
// Zones lie a multiple of ZONE_STEP apart, and hosts' clocks agree to within ZONE_SLACK.
#define ZONE_STEP (15 * MINUTE)
#define ZONE_SLACK (2 * MINUTE)
#define WIDEST_ZONE_GAP (26 * HOUR)
enum order { MONTH_FIRST, DAY_FIRST, YEAR_FIRST, ORDERS };

// Over 100,000 years, and far from overflow.
#define LATEST_TIME ((int64_t)1 << 52)
#define NO_DATE (-LATEST_TIME)

static int64_t midnight_of(int year, int month, int day)
{
    return calendar_days(year, month, day) * DAY;
}

static int64_t nearer(int64_t a, int64_t b, int64_t near)
{
    return llabs(b - near) < llabs(a - near) ? b : a;
}

static int64_t numeric_midnight(struct stamp_date written, enum order order)
{
    int first = written.year, second = written.month, third = written.day;
    int year = order == YEAR_FIRST ? first : third, month = order == MONTH_FIRST ? first : second;
    int day = order == YEAR_FIRST ? third : order == DAY_FIRST ? first : second;
    if (month < 1 || month > 12 || day < 1 || day > 31)
        return NO_DATE;
    return midnight_of(year < 100 ? 2000 + year : year, month, day);
}

// Reads it in the order that puts it nearest to the date before it, or at first in the usual one.
static int64_t read_numeric_date(struct log_clock *clock, const struct stamp *stamp, int64_t wall)
{
    bool follows = clock->kind == STAMP_NUMERIC_DATE;
    enum order usual = follows ? clock->order : stamp->day_first ? DAY_FIRST : MONTH_FIRST;
    int64_t least = INT64_MAX, best = clock->midnight, shift = 0;
    for (unsigned i = 0; i < ORDERS; i++) {
        enum order order = (usual + i) % ORDERS;
        int64_t midnight = numeric_midnight(stamp->date, order);
        int64_t before = follows ? numeric_midnight(clock->date, order) : NO_DATE;
        int64_t cost =
            before != NO_DATE ? llabs(midnight - before) : LATEST_TIME + (midnight > wall + DAY);
        if (midnight == NO_DATE || cost >= least)
            continue;
        least = cost;
        best = midnight;
        shift = before == NO_DATE ? 0 : before - clock->midnight;
        clock->order = order;
    }
    // If the dates so far were misread, so was `latest`.
    clock->latest += shift;
    return best;
}

// The midnight of the stamp's date, completed so as to lie nearest to `near`.
static int64_t complete_date(const struct stamp *stamp, int64_t near)
{
    int months = calendar_month_of(near), year = months / 12;
    int64_t best = NO_DATE;
    for (int step = -1; step <= 1; step++)
        best = nearer(best,
                      stamp->kind == STAMP_MONTH
                          ? midnight_of(year + step, stamp->date.month, stamp->date.day)
                          : midnight_of(year, months % 12 + 1 + step, stamp->date.day),
                      near);
    return best;
}

static int64_t midnight_for(struct log_clock *clock, const struct stamp *stamp, int64_t wall)
{
    int64_t last = clock->last.milliseconds + clock->last.offset * MINUTE;
    bool first = !clock->last.stamped;
    switch (stamp->kind) {
    case STAMP_UPTIME:
        return clock->kind == STAMP_UPTIME ? clock->midnight
                                           : (first ? wall : last) - stamp->milliseconds;
    case STAMP_EPOCH:
        return 0;
    case STAMP_TIME:
        return ((first ? wall : last) - stamp->milliseconds + DAY / 2) / DAY * DAY;
    default:
        break;
    }
    if (stamp->kind == clock->kind && memcmp(&stamp->date, &clock->date, sizeof stamp->date) == 0)
        return clock->midnight;
    if (stamp->kind == STAMP_NUMERIC_DATE)
        return read_numeric_date(clock, stamp, wall);
    if (stamp->kind == STAMP_DATE)
        return midnight_of(stamp->date.year, stamp->date.month, stamp->date.day);
    int64_t half_period = (stamp->kind == STAMP_MONTH ? 181 : 14) * DAY;
    return complete_date(stamp, first ? wall - half_period : last);
}

// What daylight saving added to a stamp that has no zone: in the small hours, and with hardly a
// pause otherwise, it skips a whole hour or begins the same one again.
static int64_t daylight_jump(int64_t from, int64_t to)
{
    int64_t hours = to / HOUR - from / HOUR, pause = to - from - (hours - 1) * HOUR;
    bool small_hours = (from + HOUR) % DAY < 5 * HOUR;
    return small_hours && (hours == 0 || hours == 2) && pause < 10 * MINUTE ? (hours - 1) * HOUR
                                                                            : 0;
}

// How far ahead a stamp is only because it is from another zone.
static int64_t zone_jump(int64_t gap)
{
    int64_t zones = (llabs(gap) + ZONE_STEP / 2) / ZONE_STEP * ZONE_STEP;
    if (zones < 2 * ZONE_STEP || zones > WIDEST_ZONE_GAP || llabs(llabs(gap) - zones) > ZONE_SLACK)
        return 0;
    return gap < 0 ? -zones : zones;
}

// Stamps with a zone all have one origin.
static uint64_t origin_of(struct log_time time, struct span host)
{
    return time.zoned ? 1 : XXH3_64bits(host.data, host.size) | 2;
}

// Moves `latest` on, and returns the time that has really passed.
static int64_t follow_stamp(struct log_clock *clock, struct log_time time, struct span host)
{
    int64_t gap = clock->origin ? time.milliseconds - clock->latest : 0;
    bool far = !clock->origin || llabs(gap) > ZONE_STEP;
    uint64_t origin = far ? origin_of(time, host) : clock->origin;
    int64_t daylight = far && !time.zoned ? daylight_jump(clock->latest, clock->latest + gap) : 0;
    int64_t zone = origin != clock->origin ? zone_jump(gap) : 0;
    gap -= zone ? zone : daylight;
    if (gap < 0 && ++clock->behind < MOST_BEHIND)
        return 0;
    clock->latest = time.milliseconds - zone;
    clock->origin = zone ? clock->origin : origin;
    clock->behind = 0;
    return gap;
}

struct log_time log_clock_last(const struct log_clock *clock, int64_t wall)
{
    const struct log_time *last = &clock->last;
    return last->stamped ? (struct log_time){last->milliseconds, last->offset, last->zoned, false}
                         : (struct log_time){wall, 0, true, false};
}

static struct log_time read_stamp(struct log_clock *clock, const struct stamp *stamp, int64_t wall)
{
    clock->midnight = midnight_for(clock, stamp, wall);
    clock->kind = stamp->kind;
    clock->date = stamp->date;
    return clock->last =
               (struct log_time){clock->midnight + stamp->milliseconds - stamp->offset * MINUTE,
                                 stamp->offset, stamp->zoned, true};
}

// Among stamps that begin their lines, a single one that is further in and far off is a date that
// some text mentions. To follow it would look like hours of silence.
static bool is_mere_date(struct log_clock *clock, const struct stamp *stamp, int64_t wall)
{
    bool after_leading = clock->leading;
    clock->leading = stamp->from <= LEADING_BYTES;
    if (clock->leading || !after_leading)
        return false;
    struct log_clock trial = *clock;
    return llabs(read_stamp(&trial, stamp, wall).milliseconds - clock->latest) > ZONE_STEP;
}

struct log_time log_clock_advance(struct log_clock *clock, const struct stamp *stamp,
                                  struct span host, int64_t wall)
{
    if (!clock->wall)
        clock->time = clock->wall = wall;
    if (!stamp->kind || is_mere_date(clock, stamp, wall))
        return log_clock_last(clock, wall);
    struct log_time time = read_stamp(clock, stamp, wall);
    int64_t gap = follow_stamp(clock, time, host);
    if (gap > 0) {
        clock->time = MIN(MAX(clock->time + gap, log_clock_read(clock, wall)), LATEST_TIME);
        clock->wall = MAX(wall, clock->wall);
    }
    return time;
}

int64_t log_clock_read(const struct log_clock *clock, int64_t wall)
{
    return clock->time + MAX(wall - clock->wall, 0);
}

int64_t log_clock_wall(const struct log_clock *clock, int64_t time)
{
    return clock->wall + (time - clock->time);
}

void log_clock_save(const struct log_clock *clock, struct writer *writer)
{
    write_section(writer, "clock", 2);
    const int64_t numbers[] = {clock->time,
                               clock->wall,
                               clock->latest,
                               clock->midnight,
                               clock->last.milliseconds,
                               clock->last.offset,
                               clock->date.year,
                               clock->date.month,
                               clock->date.day};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        write_uint(writer, (uint64_t)numbers[i]);
    write_uint(writer, clock->last.zoned);
    write_uint(writer, clock->last.stamped);
    write_uint(writer, clock->origin);
    write_uint(writer, clock->behind);
    write_uint(writer, clock->kind);
    write_uint(writer, clock->order);
    write_uint(writer, clock->leading);
}

static int64_t read_within(struct reader *reader, int64_t bound)
{
    int64_t number = (int64_t)read_uint(reader);
    return reader_require(reader, number >= -bound && number <= bound) ? number : 0;
}

struct log_clock log_clock_load(struct reader *reader)
{
    unsigned version = read_section(reader, "clock", 2);
    struct log_clock clock = {.time = read_within(reader, LATEST_TIME)};
    clock.wall = read_within(reader, LATEST_TIME);
    if (version == 1) { // its latest stamp had no month, so the next one starts afresh
        for (int i = 0; i < 3; i++)
            read_uint(reader);
        return clock;
    }
    clock.latest = read_within(reader, LATEST_TIME);
    clock.midnight = read_within(reader, LATEST_TIME);
    clock.last.milliseconds = read_within(reader, LATEST_TIME);
    clock.last.offset = (int16_t)read_within(reader, INT16_MAX);
    clock.date.year = (int16_t)read_within(reader, INT16_MAX);
    clock.date.month = (int16_t)read_within(reader, INT16_MAX);
    clock.date.day = (int16_t)read_within(reader, INT16_MAX);
    clock.last.zoned = read_bool(reader);
    clock.last.stamped = read_bool(reader);
    clock.origin = read_uint(reader);
    clock.behind = read_below(reader, MOST_BEHIND);
    clock.kind = read_below(reader, STAMP_KINDS);
    clock.order = read_below(reader, ORDERS);
    clock.leading = read_bool(reader);
    return clock;
}
