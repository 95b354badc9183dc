// The rule by which two shapes are one kind of event. It goes by the part that each word plays,
// rather than by a share of equal words: "user ann" joins "user bob", "up" never joins "down".
#pragma once

#include <stdint.h>

#include "common/base/span.h"

enum { PHRASE_WORDS = 64 };

enum role {
    ROLE_MASK,
    ROLE_VALUE, // placed as a value: after "=" or "user", or in quotes
    ROLE_NAME,  // spelled as a name: with a dot, dash, slash or underscore
    ROLE_PLAIN,
    ROLE_FIXED, // a state, a code or a field's name, which must be the same
};

// A run of masks and values is one word.
struct word {
    uint32_t hash;
    uint16_t from, to; // in the shape
    enum role role;
};

struct phrase {
    uint32_t count;
    uint64_t family; // the same for all phrases that can join
    bool trouble;    // a word says that something went wrong
    struct word words[PHRASE_WORDS];
};

struct likeness {
    bool joins;
    uint64_t differing; // a bit for each word; all of them if the two have little in common
};

void phrase_parse(struct phrase *phrase, struct span shape);
// `words` are those of another phrase of the family.
struct likeness phrase_compare(const struct phrase *phrase, const struct word *words);
