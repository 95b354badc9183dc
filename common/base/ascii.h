// Classes of ASCII characters, whatever the locale.
#pragma once

#include "common/base/span.h"

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool is_letter(char c)
{
    return is_upper(c) || is_lower(c);
}

static inline bool is_one_of(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set;
}

// NUL past either end.
static inline char char_at(struct span text, size_t at)
{
    return (char)(at < text.size ? text.data[at] : 0);
}

// How many digits there are in a row from `at` on.
static inline size_t digit_run(struct span text, size_t at)
{
    size_t count = 0;
    while (is_digit(char_at(text, at + count)))
        count++;
    return count;
}

// How many bytes of the text are among those of `set`.
static inline size_t count_among(struct span text, const char *set)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += is_one_of(text.data[i], set);
    return count;
}
