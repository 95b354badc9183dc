// What the words of logs mean, as far as templates need to know. Case is ignored.
#pragma once

#include "common/base/span.h"

enum level { LEVEL_NONE, LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR };

// ASCII alone, whatever the locale.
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
    return c && strchr(set, c);
}

// NUL past either end.
static inline char char_at(struct span text, size_t at)
{
    return (char)(at < text.size ? text.data[at] : 0);
}

static inline bool span_has(struct span text, char c)
{
    return memchr(text.data, c, text.size) != NULL;
}

static inline bool span_ends_with(struct span text, const char *suffix)
{
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(text.data + text.size - size, suffix, size) == 0;
}

// `list` is in lower case, with a space before and after each word. Gives the offset of
// `word` in it, or 0.
unsigned word_place(struct span word, const char *list);

static inline bool word_in(struct span word, const char *list)
{
    return word_place(word, list) > 0;
}

bool word_is_capitals(struct span word);
// The last part of a name such as `exit_code`, `http.status` or `statusCode`.
struct span word_tail(struct span word);

enum level word_level(struct span word);
bool word_is_month(struct span word);
// A month, weekday, time zone, AM or PM.
bool word_is_calendar(struct span word);
bool word_is_unit(struct span word);
bool word_is_http_method(struct span word);
bool word_is_exception(struct span word);
// It says that something went wrong.
bool word_is_trouble(struct span word);
// It says what happened or how things stand, so another in its place makes another event.
bool word_is_state(struct span word);
// A number after it is a status or exit code.
bool word_precedes_code(struct span word);
// The value of a field of this name says what happened.
bool word_precedes_state(struct span word);
// The word after it is usually somebody's or something's name.
bool word_precedes_name(struct span word);
