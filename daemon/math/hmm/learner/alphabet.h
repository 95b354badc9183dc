// The symbols that a learner has met, and how likely a new one is.
#pragma once

#include "common/base/archive.h"
#include "common/base/symbol.h"

// A zeroed alphabet is empty.
struct alphabet {
    ARRAY(uint8_t) occurrences; // by number: 0, 1, or 2 for more
    uint32_t known, seen_once;
};

static inline bool alphabet_has(const struct alphabet *alphabet, symbol_id id)
{
    return id < alphabet->occurrences.count && alphabet->occurrences.items[id];
}

// Whether another occurrence would change nothing.
static inline bool alphabet_has_twice(const struct alphabet *alphabet, symbol_id id)
{
    return id < alphabet->occurrences.count && alphabet->occurrences.items[id] > 1;
}

void alphabet_note(struct alphabet *alphabet, symbol_id id);
// The probability that the next symbol is new, after `evidence` of them.
double alphabet_novelty(const struct alphabet *alphabet, uint64_t evidence);
void alphabet_renumber(struct alphabet *alphabet, struct symbol_map map);
void alphabet_save(const struct alphabet *alphabet, struct writer *writer);
void alphabet_load(struct alphabet *alphabet, struct reader *reader, uint32_t symbol_limit);
