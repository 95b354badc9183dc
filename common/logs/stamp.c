#include "common/logs/stamp.h"

#include "common/logs/keywords.h"

enum { SEARCHED_BYTES = 96, MOST_COLUMNS = 6, DAY = 86400 * 1000, MOST_BEHIND = 1000 };

// Over 100,000 years, and far from overflow.
#define LATEST_TIME ((int64_t)1 << 52)

static size_t digits_at(struct span text, size_t at)
{
    size_t count = 0;
    while (count < 20 && is_digit(char_at(text, at + count)))
        count++;
    return count;
}

static size_t digits_before(struct span text, size_t at)
{
    size_t count = 0;
    while (count < 20 && is_digit(char_at(text, at - count - 1)))
        count++;
    return count;
}

static int64_t number_at(struct span text, size_t at, size_t digits)
{
    int64_t number = 0;
    while (digits--)
        number = number * 10 + (text.data[at++] - '0');
    return number;
}

static int64_t fraction_at(struct span text, size_t at)
{
    char mark = char_at(text, at);
    return (mark == '.' || mark == ',') && digits_at(text, at + 1) >= 3 ? number_at(text, at + 1, 3)
                                                                        : 0;
}

// The day in a date that ends at `end`: its last two digits, or the "dd" of "dd/Mon/yyyy".
static int64_t day_before(struct span text, size_t end)
{
    while (char_at(text, end - 1) == ' ')
        end--;
    size_t digits = digits_before(text, end);
    if (digits == 4 && is_letter(char_at(text, end - 6)))
        digits = digits_before(text, end -= 9);
    digits = digits == 4 ? 0 : MIN(digits, 2);
    return number_at(text, end - digits, digits);
}

static struct stamp time_of_day(int64_t day, int64_t hour, int64_t minute, int64_t milliseconds)
{
    return (struct stamp){.found = hour < 24 && minute < 60 && day < 32,
                          .milliseconds = day * DAY + (hour * 60 + minute) * 60000 + milliseconds};
}

static struct stamp clock_around(struct span text, size_t colon)
{
    size_t hour = digits_before(text, colon), minute = digits_at(text, colon + 1);
    size_t at = colon + 2 + minute, second = digits_at(text, at);
    if (!hour || hour > 2 || !minute || minute > 2 || char_at(text, at - 1) != ':' || !second ||
        second > 2 ||
        (hour == 2 && char_at(text, colon - 3) == ':' && digits_before(text, colon - 3) != 4))
        return (struct stamp){0};
    return time_of_day(day_before(text, colon - hour - 1), number_at(text, colon - hour, hour),
                       number_at(text, colon + 1, minute),
                       number_at(text, at, second) * 1000 + fraction_at(text, at + second));
}

static struct stamp leading_number(struct span text)
{
    size_t at = 0;
    while (char_at(text, at) == '[' || char_at(text, at) == ' ')
        at++;
    size_t digits = digits_at(text, at);
    if (digits == 10 ||
        (digits && digits < 10 && *text.data == '[' && char_at(text, at + digits) == '.' &&
         digits_at(text, at + digits + 1) == 6))
        return (struct stamp){.found = true,
                              .milliseconds = number_at(text, at, digits) * 1000 +
                                              fraction_at(text, at + digits)};
    if (digits == 13 || digits == 16 || digits == 19)
        return (struct stamp){.found = true, .milliseconds = number_at(text, at, 13)};
    if ((digits != 6 && digits != 8) || digits_at(text, at += digits + 1) != 6)
        return (struct stamp){0};
    return time_of_day(number_at(text, at - 3, 2), number_at(text, at, 2),
                       number_at(text, at + 2, 2), number_at(text, at + 4, 2) * 1000);
}

// Logs that are tables: a record's number, a few names, and then the time.
static struct stamp number_in_columns(struct span text)
{
    if (!is_digit(char_at(text, 0)) || char_at(text, digits_at(text, 0)) != ' ')
        return (struct stamp){0};
    for (size_t at = 1, columns = 0;
         at < text.size && text.data[at] != ':' && columns < MOST_COLUMNS; at++) {
        if (text.data[at] != ' ')
            continue;
        columns++;
        if (digits_at(text, at + 1) == 10 && text.data[at + 1] == '1' &&
            char_at(text, at + 11) == ' ')
            return (struct stamp){true, number_at(text, at + 1, 10) * 1000, at + 1};
    }
    return (struct stamp){0};
}

struct stamp stamp_find(struct span text)
{
    text.size = MIN(text.size, SEARCHED_BYTES);
    struct stamp stamp = leading_number(text);
    if (!stamp.found)
        stamp = number_in_columns(text);
    for (const char *at = text.data, *end = at + text.size;
         !stamp.found && (at = memchr(at, ':', (size_t)(end - at))); at++)
        stamp = clock_around(text, (size_t)(at - text.data));
    return stamp;
}

// Negative for a line that is out of order.
static int64_t gap_between(int64_t from, int64_t to)
{
    int64_t gap = to - from;
    bool new_month = gap < -20 * (int64_t)DAY && to >= DAY && from < 32 * (int64_t)DAY;
    bool new_day = gap < -DAY / 2 && from < DAY;
    return new_month ? to - DAY + (DAY - from % DAY) : new_day ? gap + DAY : gap;
}

void log_clock_advance(struct log_clock *clock, struct stamp stamp, int64_t wall)
{
    if (!clock->wall)
        clock->time = clock->wall = wall;
    if (!stamp.found)
        return;
    int64_t gap =
        clock->latest.found ? gap_between(clock->latest.milliseconds, stamp.milliseconds) : 0;
    // A host whose clock is behind is ignored. Many such lines in a row are another log.
    if (gap < 0 && ++clock->behind < MOST_BEHIND)
        return;
    clock->latest = stamp;
    clock->behind = 0;
    if (gap > 0) {
        clock->time = MIN(MAX(clock->time + gap, log_clock_read(clock, wall)), LATEST_TIME);
        clock->wall = MAX(wall, clock->wall);
    }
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
    write_uint(writer, (uint64_t)clock->time);
    write_uint(writer, (uint64_t)clock->wall);
    write_uint(writer, clock->latest.found);
    write_uint(writer, (uint64_t)clock->latest.milliseconds);
    write_uint(writer, clock->behind);
}

static int64_t read_time(struct reader *reader)
{
    uint64_t time = read_uint(reader);
    return reader_require(reader, time <= LATEST_TIME) ? (int64_t)time : 0;
}

struct log_clock log_clock_load(struct reader *reader)
{
    struct log_clock clock = {0};
    clock.time = read_time(reader);
    clock.wall = read_time(reader);
    clock.latest.found = read_bool(reader);
    clock.latest.milliseconds = read_time(reader);
    clock.behind = read_below(reader, MOST_BEHIND);
    return clock;
}
