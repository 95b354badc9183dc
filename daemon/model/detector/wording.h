// The parts of a summary. Each function appends to `text`.
#pragma once

#include "common/base/mem.h"
#include "common/logs/log_value.h"

// On one line, and cut short if it is long.
void say_text(byte_array *text, struct span words);
// The same, between quotation marks.
void say_quoted(byte_array *text, struct span words);
// ` from NAME`, with another word for "from"; nothing if the name is empty.
void say_source(byte_array *text, const char *preposition, struct span name);
// To about three digits.
void say_number(byte_array *text, double number);
void say_duration(byte_array *text, double seconds);
void say_quantity(byte_array *text, enum unit unit, double number);
// "1 time", "2 times".
void say_count(byte_array *text, double count, const char *noun);
