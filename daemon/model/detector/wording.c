#include "daemon/model/detector/wording.h"

#include <math.h>

#include "common/text/characters.h"

enum { MOST_SAID_BYTES = 120 };

struct scale {
    double from, size; // it is used from this number on
    const char *name;
};

void say_text(byte_array *text, struct span words)
{
    size_t size = utf8_cut(words, MOST_SAID_BYTES).size;
    for (size_t i = 0; i < size; i++)
        ARRAY_PUSH(*text, (char)((uint8_t)words.data[i] < ' ' ? ' ' : words.data[i]));
    bytes_append(text, span_of(size < words.size ? "..." : ""));
}

void say_quoted(byte_array *text, struct span words)
{
    char mark = span_starts_with(words, span_of("\"")) ? '`' : '"';
    ARRAY_PUSH(*text, mark);
    say_text(text, words);
    ARRAY_PUSH(*text, mark);
}

void say_source(byte_array *text, const char *preposition, struct span name)
{
    if (!name.size)
        return;
    bool only_pid = *name.data == '[' && name.data[name.size - 1] == ']';
    bytes_printf(text, only_pid ? " %s process " : " %s ", preposition);
    say_text(text, only_pid ? span_slice(name, 1, name.size - 2) : name);
}

void say_number(byte_array *text, double number)
{
    bytes_printf(text, fabs(number) >= 100 && fabs(number) < 1e15 ? "%.0f" : "%.3g", number + 0.0);
}

// `scales` start with the largest, and end with one that is used from 0.
static void say_scaled(byte_array *text, double number, const struct scale *scales)
{
    while (fabs(number) < scales->from)
        scales++;
    number /= scales->size;
    say_number(text, fabs(number) >= 10 ? round(number) : round(10 * number) / 10);
    bytes_printf(text, " %s", scales->name);
}

void say_duration(byte_array *text, double seconds)
{
    static const struct scale scales[] = {{2 * 86400, 86400, "days"}, {7200, 3600, "h"},
                                          {120, 60, "min"},           {1, 1, "s"},
                                          {1e-3, 1e-3, "ms"},         {0, 1e-6, "µs"}};
    say_scaled(text, seconds, scales);
}

void say_quantity(byte_array *text, enum unit unit, double number)
{
    static const struct scale sizes[] = {
        {1e12, 1e12, "TB"}, {1e9, 1e9, "GB"}, {1e6, 1e6, "MB"}, {1e3, 1e3, "kB"}, {0, 1, "B"}};
    if (unit == UNIT_SECONDS)
        say_duration(text, number);
    else if (unit == UNIT_BYTES)
        say_scaled(text, number, sizes);
    else
        say_number(text, number);
    bytes_append(text, span_of(unit == UNIT_PERCENT ? "%" : ""));
}

void say_count(byte_array *text, double count, const char *noun)
{
    bytes_printf(text, "%.0f %s%s", count, noun, round(count) == 1 ? "" : "s");
}
