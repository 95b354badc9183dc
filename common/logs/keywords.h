// What the words of logs mean, as far as templates need to know. Case is ignored.
#pragma once

#include "common/base/ascii.h"
#include "common/base/span.h"
#include "common/logs/level.h"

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
