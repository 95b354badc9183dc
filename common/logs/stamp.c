#include "common/logs/stamp.h"

#include "common/base/mem.h"
#include "common/logs/calendar.h"
#include "common/logs/keywords.h"

// A time of day starts within SEARCHED_BYTES, and its stamp ends within READ_BYTES.
enum { SEARCHED_BYTES = 96, READ_BYTES = 160, MOST_COLUMNS = 6, MOST_DIGITS = 20 };

static size_t digits_at(struct span text, size_t at)
{
    size_t count = 0;
    while (count < MOST_DIGITS && is_digit(char_at(text, at + count)))
        count++;
    return count;
}

static size_t digits_before(struct span text, size_t at)
{
    size_t count = 0;
    while (count < at && is_digit(text.data[at - count - 1]))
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

static int16_t small_at(struct span text, size_t at, size_t digits)
{
    return (int16_t)number_at(text, at, digits);
}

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

// ---- The date before the time of day

// A number or a word.
struct part {
    size_t from, size;
    char kind; // 'n' for one or two digits, 'Y' for four, 'D' for eight, 'w' for a word; else 0
    char gap;  // the first byte after it
    int16_t value;
};

static bool is_word_byte(char c)
{
    return is_letter(c) || c & 0x80;
}

// The part that ends a few bytes before `end`. A word that clings to a number, as in "10月" or
// "02T", only parts it from the next.
static struct part part_before(struct span text, size_t end)
{
    size_t at = end;
    while (at && end - at < 3 && is_one_of(text.data[at - 1], " -/.,:_\t"))
        at--;
    size_t from = at;
    while (from && is_word_byte(text.data[from - 1]))
        from--;
    bool clings = from && is_digit(text.data[from - 1]) && from < at &&
                  (text.data[from] & 0x80 || (at - from == 1 && text.data[from] == 'T'));
    if (from < at && !clings)
        return (struct part){from, at - from, 'w', text.data[at], 0};
    size_t digits = digits_before(text, from);
    char kind = (char)(digits == 4 ? 'Y' : digits == 8 ? 'D' : digits && digits <= 2 ? 'n' : 0);
    return (struct part){from - digits, digits, kind, text.data[from],
                         small_at(text, from - digits, kind ? MIN(digits, 4) : 0)};
}

static struct span part_text(struct span text, struct part part)
{
    return span_slice(text, part.from, part.size);
}

// Makes a month's name a part of kind 'm'.
static struct part named_part_before(struct span text, size_t end)
{
    struct part part = part_before(text, end);
    if (part.kind == 'w' && (part.value = (int16_t)calendar_month(part_text(text, part))))
        part.kind = 'm';
    return part;
}

static bool set_date(struct stamp *stamp, enum stamp_kind kind, size_t from, struct stamp_date date)
{
    bool valid = kind == STAMP_NUMERIC_DATE
                     ? date.month >= 1 && date.month <= 31
                     : date.day >= 1 && date.day <= 31 && date.month >= 1 && date.month <= 12;
    if (valid) {
        stamp->kind = kind;
        stamp->date = date;
        stamp->from = (uint8_t)from;
    }
    return valid;
}

static bool read_whole_date(struct stamp *stamp, struct part a, struct part b, struct part c)
{
    bool joined = a.gap != ' ' && (a.gap == b.gap || a.gap & 0x80);
    if (a.kind == 'Y' && c.kind == 'n' && (b.kind == 'm' || (b.kind == 'n' && joined)))
        return set_date(stamp, STAMP_DATE, a.from, (struct stamp_date){a.value, b.value, c.value});
    if (a.kind == 'm' && b.kind == 'n' && c.kind == 'Y')
        return set_date(stamp, STAMP_DATE, a.from, (struct stamp_date){c.value, a.value, b.value});
    if (a.kind != 'n' || (c.kind != 'Y' && !(c.kind == 'n' && joined)))
        return false;
    int16_t year = (int16_t)(c.value + (c.kind == 'n' ? 2000 : 0));
    if (b.kind == 'm')
        return set_date(stamp, STAMP_DATE, a.from, (struct stamp_date){year, b.value, a.value});
    if (b.kind == 'w' && c.kind == 'Y')
        return set_date(stamp, STAMP_DAY, a.from, (struct stamp_date){0, 1, a.value});
    stamp->day_first = a.gap != '/';
    return b.kind == 'n' && joined &&
           set_date(stamp, STAMP_NUMERIC_DATE, a.from,
                    (struct stamp_date){a.value, b.value, c.value});
}

// Any short word is a month where syslog puts one: first on the line, before the day.
static bool stands_as_month(struct span text, struct part word, struct part day)
{
    struct span name = part_text(text, word);
    return (!word.from || text.data[word.from - 1] == '>') && day.gap == ' ' &&
           (word.gap == ' ' || word.gap == '.') && (name.size <= 6 || *name.data & 0x80) &&
           !word_is_capitals(name) && !word_level(name) && !word_is_state(name);
}

static bool read_date_without_year(struct span text, struct stamp *stamp, struct part b,
                                   struct part c)
{
    if (b.kind == 'n' && c.kind == 'm')
        return set_date(stamp, STAMP_MONTH, b.from, (struct stamp_date){0, c.value, b.value});
    if (c.kind != 'n')
        return false;
    stamp->like_syslog = b.kind != 'n' || b.gap & 0x80;
    if (b.kind == 'm' || (b.kind == 'n' && b.gap != ' ' && b.gap != ':'))
        return set_date(stamp, STAMP_MONTH, b.from, (struct stamp_date){0, b.value, c.value});
    return b.kind == 'w' && stands_as_month(text, b, c) &&
           set_date(stamp, STAMP_DAY, b.from, (struct stamp_date){0, 1, c.value});
}

// "yyyymmdd", or glog's "mmdd" after the letter of a level.
static void read_packed_date(struct span text, struct stamp *stamp, struct part c)
{
    if (c.kind != 'D' && !(c.kind == 'Y' && is_upper(char_at(text, c.from - 1))))
        return;
    size_t month = c.from + c.size - 4;
    set_date(stamp, c.kind == 'D' ? STAMP_DATE : STAMP_MONTH, c.from,
             (struct stamp_date){c.kind == 'D' ? c.value : 0, small_at(text, month, 2),
                                 small_at(text, month + 2, 2)});
}

static void read_date(struct span text, struct stamp *stamp)
{
    struct part c = named_part_before(text, stamp->from);
    if (!c.kind)
        return;
    struct part b = named_part_before(text, c.from);
    struct part a = !b.kind         ? (struct part){0}
                    : c.kind == 'Y' ? named_part_before(text, b.from)
                                    : part_before(text, b.from);
    if (!read_whole_date(stamp, a, b, c) && !read_date_without_year(text, stamp, b, c)) {
        stamp->like_syslog = false;
        read_packed_date(text, stamp, c);
    }
    if (stamp->from < 3 || stamp->kind == STAMP_TIME || text.data[stamp->from - 1] != ' ')
        return;
    struct part weekday = part_before(text, stamp->from);
    if (weekday.kind == 'w' && weekday.from <= 1 && calendar_is_weekday(part_text(text, weekday)))
        stamp->from = (uint8_t)weekday.from;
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
    read_date(text, stamp);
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
    if (!set_date(stamp, STAMP_DATE, at, date) ||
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

struct stamp stamp_find_again(struct span text, struct stamp_memo *memo)
{
    struct stamp stamp = memo->stamp;
    text.size = MIN(text.size, READ_BYTES);
    if (stamp.kind && span_starts_with(text, (struct span){memo->text, stamp.to}) &&
        read_seconds(text, &stamp))
        return stamp;
    if (leading_number(text, &stamp))
        return stamp;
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
        memo->stamp = minute;
        memcpy(memo->text, text.data, minute.to);
        return stamp;
    }
    return (struct stamp){0};
}

struct stamp stamp_find(struct span text)
{
    struct stamp_memo memo;
    memo.stamp = (struct stamp){0};
    return stamp_find_again(text, &memo);
}
