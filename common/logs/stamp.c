#include "common/logs/stamp.h"

#include "common/base/mem.h"
#include "common/logs/calendar.h"
#include "common/logs/date.h"
#include "common/logs/digits.h"

// A time of day starts within SEARCHED_BYTES, and its stamp ends within READ_BYTES.
enum { SEARCHED_BYTES = 96, READ_BYTES = 160, MOST_COLUMNS = 6 };

static struct span letters_at(struct span text, size_t at)
{
    size_t count = 0;
    while (is_letter(char_at(text, at + count)))
        count++;
    return span_slice(text, at, count);
}

// So that the host "pm-1" or "EST2" is not taken for a part of the stamp before it.
static bool continues_name(char c)
{
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
}

static size_t after_space(struct span text, size_t at)
{
    return at + (char_at(text, at) == ' ');
}

// ---- What follows the seconds. Each of these moves `stamp->to` past what it reads.

static void read_fraction(struct span text, struct stamp *stamp)
{
    char mark = char_at(text, stamp->to);
    if (mark != '.' && mark != ',' && mark != ':')
        return;
    size_t digits = digits_at(text, stamp->to + 1u);
    // After a comma, other lengths are more likely the next cell of a table.
    if (!digits || (mark == ',' && digits % 3 && char_at(text, stamp->to + 1u + digits) != ' '))
        return;
    static const int scales[] = {0, 100, 10, 1};
    stamp->milliseconds += number_at(text, stamp->to + 1u, MIN(digits, 3)) * scales[MIN(digits, 3)];
    stamp->to = (uint8_t)(stamp->to + 1 + digits);
}

// "+01:00", "+0100" or "+01".
static bool read_offset(struct span text, size_t at, struct stamp *stamp)
{
    char sign = char_at(text, at);
    if (sign != '+' && sign != '-')
        return false;
    size_t digits = digits_at(text, at + 1);
    bool colon = digits == 2 && char_at(text, at + 3) == ':' && digits_at(text, at + 4) == 2;
    if (digits != 2 && digits != 4)
        return false;
    int hours = small_at(text, at + 1, 2);
    int minutes = colon || digits == 4 ? small_at(text, at + 3 + colon, 2) : 0;
    if (hours > 14 || minutes % 15)
        return false;
    stamp->offset = (int16_t)((sign == '-' ? -1 : 1) * (60 * hours + minutes));
    stamp->to = (uint8_t)(at + 1 + digits + (colon ? 3 : 0));
    return stamp->zoned = true;
}

static void read_half_day(struct span text, struct stamp *stamp)
{
    size_t at = after_space(text, stamp->to);
    char half = (char)(char_at(text, at) | 0x20);
    if ((half != 'a' && half != 'p') || (char_at(text, at + 1) | 0x20) != 'm' ||
        continues_name(char_at(text, at + 2)) || stamp->milliseconds >= 13 * HOUR)
        return;
    stamp->milliseconds = stamp->milliseconds % (12 * HOUR) + (half == 'p' ? 12 * HOUR : 0);
    stamp->to = (uint8_t)(at + 2);
}

static void read_zone(struct span text, struct stamp *stamp)
{
    size_t at = after_space(text, stamp->to);
    if (char_at(text, stamp->to) == 'Z') {
        stamp->zoned = true;
        stamp->to++;
        return;
    }
    if (read_offset(text, at, stamp))
        at = after_space(text, stamp->to);
    if (!is_upper(char_at(text, at)))
        return;
    struct span name = letters_at(text, at);
    if (!calendar_is_zone(name) || is_digit(char_at(text, at + name.size)))
        return;
    int minutes = 0;
    stamp->to = (uint8_t)(at + name.size);
    if (!stamp->zoned && !read_offset(text, stamp->to, stamp) &&
        (stamp->zoned = calendar_zone_offset(name, &minutes)))
        stamp->offset = (int16_t)minutes;
}

// As in "Sat Jan  2 08:00:00 2027".
static void read_late_year(struct span text, struct stamp *stamp)
{
    if (char_at(text, stamp->to) != ' ' || char_at(text, stamp->to + 1u) != '2' ||
        char_at(text, stamp->to + 2u) != '0' || digits_at(text, stamp->to + 1u) != 4)
        return;
    stamp->date.year = small_at(text, stamp->to + 1u, 4);
    stamp->kind = STAMP_DATE;
    stamp->like_syslog = false;
    stamp->to += 5;
}

// ---- The kinds of stamp

static bool set_time(struct stamp *stamp, int64_t hour, int64_t minute, int64_t second)
{
    stamp->milliseconds = hour * HOUR + minute * MINUTE + second * SECOND;
    return hour < 24 && minute < 60 && second <= 60;
}

// Whether the stamp has its seconds at `stamp->to`. If so, it reads them and all that follows.
static bool read_seconds(struct span text, struct stamp *stamp)
{
    size_t digits = digits_at(text, stamp->to);
    if (!digits || digits > 2 || number_at(text, stamp->to, digits) > 60)
        return false;
    stamp->milliseconds += number_at(text, stamp->to, digits) * SECOND;
    stamp->to = (uint8_t)(stamp->to + digits);
    read_fraction(text, stamp);
    read_half_day(text, stamp);
    read_zone(text, stamp);
    if (stamp->kind == STAMP_MONTH && stamp->like_syslog)
        read_late_year(text, stamp);
    return true;
}

// Reads the date, hour and minute, if this colon is the one between the last two.
static bool read_minute(struct span text, size_t colon, struct stamp *stamp)
{
    size_t hour = digits_before(text, colon);
    if (!hour || hour > 2)
        return false;
    size_t minute = digits_at(text, colon + 1), end = colon + 2 + minute;
    // What has a colon before it too is a hardware address, unless it follows a year.
    if (!minute || minute > 2 || char_at(text, end - 1) != ':' ||
        (char_at(text, colon - hour - 1) == ':' && digits_before(text, colon - hour - 1) != 4))
        return false;
    *stamp =
        (struct stamp){.kind = STAMP_TIME, .from = (uint8_t)(colon - hour), .to = (uint8_t)end};
    if (!set_time(stamp, number_at(text, colon - hour, hour), number_at(text, colon + 1, minute),
                  0))
        return false;
    date_read(text, stamp);
    return true;
}

// "yymmdd hhmmss", or "yyyymmddThhmmss".
static bool packed_time(struct span text, size_t at, size_t digits, struct stamp *stamp)
{
    size_t time = at + digits + 1;
    if ((digits != 6 && digits != 8) || digits_at(text, time) != 6)
        return false;
    struct stamp_date date = {(int16_t)(small_at(text, at, digits - 4) + (digits == 6 ? 2000 : 0)),
                              small_at(text, time - 5, 2), small_at(text, time - 3, 2)};
    *stamp = (struct stamp){.to = (uint8_t)(time + 6)};
    if (!date_set(stamp, STAMP_DATE, at, date) ||
        !set_time(stamp, number_at(text, time, 2), number_at(text, time + 2, 2),
                  number_at(text, time + 4, 2)))
        return false;
    read_fraction(text, stamp);
    read_zone(text, stamp);
    return true;
}

// Seconds, or thousandths, millionths or billionths of them, from 2001 to 2096.
static bool epoch_time(struct span text, size_t at, size_t digits, struct stamp *stamp)
{
    if (digits < 10 || digits % 3 != 1 || text.data[at] == '0' || text.data[at] > '3')
        return false;
    *stamp = (struct stamp){.kind = STAMP_EPOCH,
                            .zoned = true,
                            .milliseconds = digits == 10 ? number_at(text, at, 10) * SECOND
                                                         : number_at(text, at, 13),
                            .from = (uint8_t)at,
                            .to = (uint8_t)(at + digits)};
    if (digits == 10 && char_at(text, stamp->to) == '.')
        read_fraction(text, stamp);
    return true;
}

// The kernel's "[seconds.micros]".
static bool uptime(struct span text, size_t at, size_t digits, struct stamp *stamp)
{
    if (*text.data != '[' || digits >= 10 || char_at(text, at + digits) != '.' ||
        digits_at(text, at + digits + 1) != 6)
        return false;
    *stamp = (struct stamp){.kind = STAMP_UPTIME,
                            .milliseconds = number_at(text, at, digits) * SECOND,
                            .from = 1,
                            .to = (uint8_t)(at + digits)};
    read_fraction(text, stamp);
    return true;
}

// Logs that are tables: a record's number, a few names, and then the time.
static bool epoch_in_columns(struct span text, size_t at, struct stamp *stamp)
{
    for (size_t columns = 0;
         at < MIN(text.size, SEARCHED_BYTES) && text.data[at] != ':' && columns < MOST_COLUMNS;
         at++) {
        if (text.data[at] != ' ')
            continue;
        columns++;
        if (char_at(text, at + 1) == '1' && char_at(text, at + 11) == ' ' &&
            epoch_time(text, at + 1, digits_at(text, at + 1), stamp))
            return stamp->after_columns = true;
    }
    return false;
}

static bool leading_number(struct span text, struct stamp *stamp)
{
    size_t at = 0;
    while (at < MOST_DIGITS && (char_at(text, at) == '[' || char_at(text, at) == ' '))
        at++;
    size_t digits = digits_at(text, at);
    return digits &&
           (epoch_time(text, at, digits, stamp) || uptime(text, at, digits, stamp) ||
            packed_time(text, at, digits, stamp) ||
            (!at && char_at(text, digits) == ' ' && epoch_in_columns(text, digits, stamp)));
}

// auditd's "(seconds.millis:serial)".
static bool audit_time(struct span text, size_t colon, struct stamp *stamp)
{
    size_t at = colon - strlen("1798876800.123");
    return at < colon && char_at(text, at - 1) == '(' &&
           epoch_time(text, at, digits_at(text, at), stamp);
}

// As in "app.log.2027-01-02_08:00:00", which `grep` puts before each line.
static bool is_in_name(struct span text, const struct stamp *stamp)
{
    char before = char_at(text, stamp->from - 2u);
    return stamp->kind == STAMP_DATE &&
           ((is_one_of(char_at(text, stamp->from - 1u), "._-") &&
             (is_letter(before) || is_digit(before))) ||
            (char_at(text, stamp->to) == '.' && is_letter(char_at(text, stamp->to + 1u))));
}

struct stamp stamp_find_again(struct span text, struct stamp_memo *memo)
{
    struct stamp stamp = memo->stamp;
    text.size = MIN(text.size, READ_BYTES);
    if (stamp.kind && span_starts_with(text, (struct span){memo->text, stamp.to}) &&
        read_seconds(text, &stamp) && !is_in_name(text, &stamp))
        return stamp;
    if (leading_number(text, &stamp))
        return stamp;
    struct stamp in_name = {0};
    for (const char *at = text.data, *end = at + MIN(text.size, SEARCHED_BYTES);
         at < end && (at = memchr(at, ':', (size_t)(end - at))); at++) {
        struct stamp minute;
        if (audit_time(text, (size_t)(at - text.data), &stamp))
            return stamp;
        if (!read_minute(text, (size_t)(at - text.data), &minute))
            continue;
        stamp = minute;
        if (!read_seconds(text, &stamp))
            continue;
        if (!in_name.kind && is_in_name(text, &stamp))
            in_name = stamp;
        if (in_name.kind && (stamp.from < in_name.to || stamp.kind == STAMP_TIME))
            continue;
        memo->stamp = minute;
        memcpy(memo->text, text.data, minute.to);
        return stamp;
    }
    return in_name;
}

struct stamp stamp_find(struct span text)
{
    struct stamp_memo memo;
    memo.stamp = (struct stamp){0};
    return stamp_find_again(text, &memo);
}
