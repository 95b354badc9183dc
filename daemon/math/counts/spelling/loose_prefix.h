// A typed prefix that also matches in another case, without accents, with another apostrophe, and
// perhaps with one slip: a wrong, missing or extra character, or two that are swapped.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

// In a shorter prefix, a slip would match almost anything.
enum { SHORTEST_WITH_SLIP = 3 };

// Its user frees `codes`.
struct loose_prefix {
    ARRAY(uint32_t) codes; // folded
    bool slip;             // one is allowed
};

struct loose_prefix loose_prefix_of(struct span typed);

// How far a symbol has been compared with the prefix.
struct loose_match {
    uint32_t bytes, characters;
    uint8_t readings; // of the prefix, that still fit; 0 if the symbol does not match
    bool complete;    // it matches, whatever follows
};

struct loose_match loose_match_begin(void);
// Goes on through `text`, which is the symbol if `whole`, and otherwise only its start.
void loose_match_read(struct loose_match *match, const struct loose_prefix *prefix,
                      struct span text, bool whole);
// The codes of which the next character must have one, once folded. Returns how many they are: 0 if
// any will do.
unsigned loose_match_wants(const struct loose_match *match, const struct loose_prefix *prefix,
                           uint32_t codes[3]);
bool loose_matches(const struct loose_prefix *prefix, struct span symbol);
