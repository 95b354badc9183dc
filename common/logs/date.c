#include "common/logs/date.h"

#include "common/base/mem.h"
#include "common/logs/calendar.h"
#include "common/logs/digits.h"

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

bool date_set(struct stamp *stamp, enum stamp_kind kind, size_t from, struct stamp_date date)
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
        return date_set(stamp, STAMP_DATE, a.from, (struct stamp_date){a.value, b.value, c.value});
    if (a.kind == 'm' && b.kind == 'n' && c.kind == 'Y')
        return date_set(stamp, STAMP_DATE, a.from, (struct stamp_date){c.value, a.value, b.value});
    if (a.kind != 'n' || (c.kind != 'Y' && !(c.kind == 'n' && joined)))
        return false;
    int16_t year = (int16_t)(c.value + (c.kind == 'n' ? 2000 : 0));
    if (b.kind == 'm')
        return date_set(stamp, STAMP_DATE, a.from, (struct stamp_date){year, b.value, a.value});
    if (b.kind == 'w' && c.kind == 'Y')
        return date_set(stamp, STAMP_DAY, a.from, (struct stamp_date){0, 1, a.value});
    stamp->day_first = a.gap != '/';
    return b.kind == 'n' && joined &&
           date_set(stamp, STAMP_NUMERIC_DATE, a.from,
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
        return date_set(stamp, STAMP_MONTH, b.from, (struct stamp_date){0, c.value, b.value});
    if (c.kind != 'n')
        return false;
    stamp->like_syslog = b.kind != 'n' || b.gap & 0x80;
    if (b.kind == 'm' || (b.kind == 'n' && b.gap != ' ' && b.gap != ':'))
        return date_set(stamp, STAMP_MONTH, b.from, (struct stamp_date){0, b.value, c.value});
    return b.kind == 'w' && stands_as_month(text, b, c) &&
           date_set(stamp, STAMP_DAY, b.from, (struct stamp_date){0, 1, c.value});
}

// "yyyymmdd", or glog's "mmdd" after the letter of a level.
static void read_packed_date(struct span text, struct stamp *stamp, struct part c)
{
    if (c.kind != 'D' && !(c.kind == 'Y' && is_upper(char_at(text, c.from - 1))))
        return;
    size_t month = c.from + c.size - 4;
    date_set(stamp, c.kind == 'D' ? STAMP_DATE : STAMP_MONTH, c.from,
             (struct stamp_date){(int16_t)(c.kind == 'D' ? c.value : 0), small_at(text, month, 2),
                                 small_at(text, month + 2, 2)});
}

void date_read(struct span text, struct stamp *stamp)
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
