// A message with all that varies put as "<*>": numbers, addresses, paths, dates and long runs.
// Status and exit codes stay.
#pragma once

#include "common/base/mem.h"
#include "common/logs/skeleton.h"

#define MASK "<*>"

enum { MOST_CODES = 2, MOST_WORDS = 40, MOST_SHAPE_BYTES = 512 };

// The holes of a skeleton that may be codes. Nothing else of the line goes into its shape.
struct codes {
    uint16_t count, at[MOST_CODES];
};

// Appends the shape of the skeleton's text from `from` on.
struct codes mask_message(const struct skeleton *skeleton, size_t from, byte_array *shape);
// What stays of the hole at `at` if it is a code: empty unless it is a short number.
struct span mask_code(const struct skeleton *skeleton, uint16_t at);
// Where a URL, or a path with a query, ends if it starts with the word from `at` to `end`; else 0.
size_t mask_long_value_end(struct span text, size_t at, size_t end);
// Where the word that starts at `at` ends; `at` itself if none does.
size_t mask_word_end(struct span text, size_t at);
