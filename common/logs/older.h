// Knows a line again whose template was named under other rules than today's. It goes by words
// alone, so it needs neither the old rules nor the old lines.
#pragma once

#include "common/base/vocab.h"

// The words of an event, in whatever part of it.
struct word_set {
    struct vocab *words;
    uint64_t bits; // as from `older_word_bits`
};

// Zeroed, a set is ready.
void word_set_add(struct word_set *set, struct span text);
void word_set_free(struct word_set *set);

// A bit for the hash of each word. A template can fit only if the event has all of its bits.
uint64_t older_word_bits(struct span text);
// How many literal words the template has, if an event with this shape and these words may be one
// of its kind; otherwise 0. `current` says that today's rules are known to give the template too.
unsigned older_fit(struct span template, bool current, struct span shape,
                   const struct word_set *event);
