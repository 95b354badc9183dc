// What the look of a word says about it, in any script.
#pragma once

#include <stdint.h>

#include "span.h"

enum { MAX_SUFFIX = 4, MAX_CLUES = MAX_SUFFIX + 3 };

// Hashes, from the vaguest to the most telling: the kind of the first character; the shape, such
// as "Aa-0" for "Covid-19"; the shape with ever longer suffixes; and last the word in lower case.
struct clues {
    uint64_t hashes[MAX_CLUES];
    uint32_t count;
};

struct clues spelling_clues(struct span word);
