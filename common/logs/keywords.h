// What the words of logs mean, as far as templates need to know. Case is ignored.
#pragma once

#include "common/base/span.h"
#include "common/logs/level.h"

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
    while (*set && *set != c)
        set++;
    return *set;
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

// `list` is in lower case, has no numbers, and has a space before and after each word. Gives the
// offset of `word` in it, or 0.
unsigned word_place(struct span word, const char *list);

static inline bool word_in(struct span word, const char *list)
{
    return word_place(word, list) > 0;
}

// For a list in groups that each end with a bar: the number of the word's, from 1; or 0.
unsigned word_group(struct span word, const char *list);

bool word_is_capitals(struct span word);
// The last part of a name such as `exit_code`, `http.status` or `statusCode`.
struct span word_tail(struct span word);

enum level word_level(struct span word);
// For the value of a field: a word, one letter, syslog's 0 to 7, or pino's 10 to 60.
enum level level_of_field(struct span text);
// For a line that starts as syslog's do, with "<13>".
enum level level_of_priority(struct span line);
// It starts in a script that has no spaces between words, or none between words and numbers.
bool word_is_unspaced(struct span word);
bool word_is_unit(struct span word);
bool word_is_http_method(struct span word);
bool word_is_exception(struct span word);
// It says that something went wrong.
bool word_is_trouble(struct span word);
// It has such a word.
bool text_tells_of_trouble(struct span text);
// It says what happened or how things stand, so another in its place makes another event.
bool word_is_state(struct span word);
// A number after it is a status or exit code.
bool word_precedes_code(struct span word);
// The value of a field of this name is the kind of event.
bool word_names_event(struct span word);
// The value of a field of this name says what happened.
bool word_precedes_state(struct span word);
// The word after it is usually somebody's or something's name.
bool word_precedes_name(struct span word);
