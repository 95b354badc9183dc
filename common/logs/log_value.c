#include "common/logs/log_value.h"

#include <math.h>

#include "common/base/mem.h"
#include "common/logs/keywords.h"

#define UNITS(X)                                                                                   \
    X(" ms msec msecs millis millisecond milliseconds ", UNIT_SECONDS, 1e-3)                       \
    X(" s sec secs second seconds ", UNIT_SECONDS, 1)                                              \
    X(" % percent pct ", UNIT_PERCENT, 1)                                                          \
    X(" us µs μs usec micros microseconds ", UNIT_SECONDS, 1e-6)                                   \
    X(" ns nsec nanos nanoseconds ", UNIT_SECONDS, 1e-9)                                           \
    X(" min mins minute minutes ", UNIT_SECONDS, 60)                                               \
    X(" h hour hours ", UNIT_SECONDS, 3600)                                                        \
    X(" b byte bytes ", UNIT_BYTES, 1)                                                             \
    X(" kb ", UNIT_BYTES, 1e3)                                                                     \
    X(" mb ", UNIT_BYTES, 1e6)                                                                     \
    X(" gb ", UNIT_BYTES, 1e9)                                                                     \
    X(" tb ", UNIT_BYTES, 1e12)                                                                    \
    X(" kib ki ", UNIT_BYTES, 0x1p10)                                                              \
    X(" mib mi ", UNIT_BYTES, 0x1p20)                                                              \
    X(" gib gi ", UNIT_BYTES, 0x1p30)                                                              \
    X(" tib ti ", UNIT_BYTES, 0x1p40)
#define UNIT_ROW(names, unit, scale) {unit, scale},
#define UNIT_NAMES(names, unit, scale) names "|"

// A hint is an index into this.
static const struct {
    enum unit unit;
    double scale;
} units[] = {{UNIT_NUMBER, 1}, {UNIT_DATE, 1}, UNITS(UNIT_ROW)};

unit_hint unit_hint_of_word(struct span word)
{
    unsigned group = word_group(word, UNITS(UNIT_NAMES));
    return (unit_hint)(group ? UNIT_HINT_DATE + group : UNIT_HINT_NONE);
}

unit_hint unit_hint_of_name(struct span name)
{
    struct span tail = word_tail(name);
    if (word_in(tail, " date timestamp ts day month ") ||
        (tail.size < name.size && word_in(tail, " at ")))
        return UNIT_HINT_DATE;
    return tail.size > 1 || tail.size < name.size ? unit_hint_of_word(tail) : UNIT_HINT_NONE;
}

// Takes a decimal number without a sign off `text`. NAN if there is none.
static inline double take_number(struct span *text)
{
    double number = 0, scale = 1;
    size_t at = 0;
    for (; at < text->size && is_digit(text->data[at]); at++)
        number = 10 * number + (text->data[at] - '0');
    if (at && char_at(*text, at) == '.')
        for (at++; is_digit(char_at(*text, at)); at++) {
            number = 10 * number + (text->data[at] - '0');
            scale *= 10;
        }
    *text = (struct span){text->data + at, text->size - at};
    return at ? number / scale : NAN;
}

// Takes any exponent, as in "1.5e-3", and returns its factor.
static double take_exponent(struct span *text)
{
    if (text->size < 3 || (*text->data | 0x20) != 'e' || !is_one_of(text->data[1], "+-"))
        return 1;
    double sign = text->data[1] == '-' ? -1 : 1;
    *text = span_slice(*text, 2, text->size);
    return pow(10, sign * take_number(text));
}

// Takes a unit, as in "12K", and returns one of it.
static struct quantity take_suffix(struct span *text)
{
    size_t size = 0;
    while (size < text->size && !is_digit(text->data[size]))
        size++;
    struct span word = {text->data, size};
    *text = span_slice(*text, size, text->size);
    if (size == 1 && *word.data == 'm')
        return (struct quantity){UNIT_SECONDS, 60};
    if (size == 1 && is_one_of(*word.data, "KMG"))
        return (struct quantity){UNIT_BYTES, *word.data == 'K'   ? 0x1p10
                                             : *word.data == 'M' ? 0x1p20
                                                                 : 0x1p30};
    unit_hint hint = is_letter(*word.data) || *word.data == '%' || *word.data & 0x80
                         ? unit_hint_of_word(word)
                         : UNIT_HINT_NONE;
    return (struct quantity){hint ? units[hint].unit : UNIT_TEXT, units[hint].scale};
}

// "0:01:30.5", after its hours.
static double clock_seconds(double hours, struct span text)
{
    double seconds = hours;
    for (int part = 0; part < 2; part++) {
        if (char_at(text, 0) != ':')
            return NAN;
        text = span_slice(text, 1, text.size);
        seconds = 60 * seconds + take_number(&text);
    }
    return text.size ? NAN : seconds;
}

// After its first number: a unit, or a row of times as in "1m30s".
static struct quantity with_suffix(double number, struct span text)
{
    if (*text.data == ':')
        return (struct quantity){UNIT_SECONDS, clock_seconds(number, text)};
    struct quantity sum = take_suffix(&text);
    sum.number *= number;
    while (text.size && sum.unit == UNIT_SECONDS) {
        number = take_number(&text);
        struct quantity part = text.size ? take_suffix(&text) : (struct quantity){0};
        sum = (struct quantity){part.unit == UNIT_SECONDS ? UNIT_SECONDS : UNIT_TEXT,
                                sum.number + number * part.number};
    }
    return text.size ? (struct quantity){0} : sum;
}

// "2027-01-02", "02.01.2027" or "2027/01/02", and whatever follows.
static bool starts_with_date(struct span text)
{
    if (text.size < 10)
        return false;
    size_t first = is_digit(text.data[2]) ? 4 : 2, year = first == 4 ? 0 : 6;
    return is_one_of(text.data[first], "-/.") && text.data[first + 3] == text.data[first] &&
           text.data[year] == '2' && text.data[year + 1] == '0' && is_digit(text.data[year + 3]) &&
           is_digit(text.data[year + 2]);
}

struct quantity log_value_quantity(const struct log_value *value)
{
    bool negative = char_at(value->text, 0) == '-';
    struct span text = {value->text.data + negative, value->text.size - negative};
    double number = take_number(&text);
    if (!text.size && value->hint != UNIT_HINT_DATE && number < 1e100) // the commonest case
        return (struct quantity){units[value->hint].unit,
                                 (negative ? -number : number) * units[value->hint].scale};
    number *= take_exponent(&text);
    if (value->hint == UNIT_HINT_DATE || (text.size && starts_with_date(value->text)))
        return (struct quantity){UNIT_DATE, 0};
    if (isnan(number))
        return (struct quantity){0};
    struct quantity quantity = {units[value->hint].unit, number * units[value->hint].scale};
    if (text.size)
        quantity = with_suffix(number, text);
    if (!quantity.unit || !isfinite(quantity.number))
        return (struct quantity){0};
    return (struct quantity){quantity.unit, negative ? -quantity.number : quantity.number};
}
