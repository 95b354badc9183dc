// Weighted symbols by their text, to list those with a given prefix, heaviest first. It is a
// crit-bit tree in which each fork knows the greatest weight on either side.
#pragma once

#include "common/base/vocab.h"
#include "daemon/math/counts/spelling/loose_prefix.h"
#include "daemon/math/counts/weight_queue.h"

// Zeroed but for `vocab`, it is empty.
struct prefixes {
    const struct vocab *vocab;
    ARRAY(struct prefix_node) nodes; // by symbol
    ARRAY(uint32_t) heads;           // by symbol: its first bytes, or 0, to reject most quickly
    uint32_t root, root_weight;
};

// Keeps the vocabulary.
void prefixes_clear(struct prefixes *prefixes);

enum { PREFIXES_CHUNK = 32 };

// Adds up to PREFIXES_CHUNK new symbols, with a weight of 1.
void prefixes_add(struct prefixes *prefixes, const symbol_id *ids, size_t count);
void prefixes_raise(struct prefixes *prefixes, symbol_id id, uint64_t weight);
size_t prefixes_bytes(const struct prefixes *prefixes);
// The most that this many new symbols can add to `prefixes_bytes`.
size_t prefixes_growth(const struct prefixes *prefixes, size_t symbols);

typedef ARRAY(struct span) start_list;
// Appends the starts of symbols that a loose prefix matches. None starts another, and they point
// into the vocabulary.
void prefixes_find_loose(const struct prefixes *prefixes, const struct loose_prefix *prefix,
                         start_list *starts);

// The symbols with one prefix. The user frees `frontier`, whose top weight is that of the next.
struct completions {
    const struct prefixes *prefixes;
    struct span prefix;
    uint32_t head, head_mask;
    weight_queue frontier;
};

void completions_begin(struct completions *completions, const struct prefixes *prefixes,
                       struct span prefix);
// Takes a frontier that is not empty.
symbol_id completions_next(struct completions *completions);

static inline bool completions_include(const struct completions *completions, symbol_id id)
{
    const struct prefixes *prefixes = completions->prefixes;
    uint32_t head = id < prefixes->heads.count ? prefixes->heads.items[id] : 0;
    return ((head & completions->head_mask) == completions->head || !head) &&
           span_starts_with(vocab_text(prefixes->vocab, id), completions->prefix);
}
