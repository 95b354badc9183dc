// Runs of digits in a stamp.
#pragma once

#include <stdint.h>

#include "common/logs/keywords.h"

enum { MOST_DIGITS = 20 };

static inline size_t digits_at(struct span text, size_t at)
{
    size_t count = 0;
    while (count < MOST_DIGITS && is_digit(char_at(text, at + count)))
        count++;
    return count;
}

static inline size_t digits_before(struct span text, size_t at)
{
    size_t count = 0;
    while (count < at && is_digit(text.data[at - count - 1]))
        count++;
    return count;
}

static inline int64_t number_at(struct span text, size_t at, size_t digits)
{
    int64_t number = 0;
    while (digits--)
        number = number * 10 + (text.data[at++] - '0');
    return number;
}

static inline int16_t small_at(struct span text, size_t at, size_t digits)
{
    return (int16_t)number_at(text, at, digits);
}
