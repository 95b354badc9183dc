// What the look of a word says about it, in any script.
#pragma once

#include <stdint.h>

#include "common/base/span.h"

enum { MAX_AFFIX = 4, MAX_ENDINGS = MAX_AFFIX + 2 };

// Each clue is a hash.
struct clues {
    // From the vaguest on: the kind of the first character; the shape, such as "Aa-0" for
    // "Covid-19"; then the shape with ever longer suffixes.
    uint64_t endings[MAX_ENDINGS];
    uint32_t ending_count;
    uint64_t prefix, lower_case;
};

struct clues spelling_clues(struct span word);
