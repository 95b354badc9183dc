// Finds a chunk of symbols in the rows of their contexts, a level at a time. The look-ups of one
// level do not depend on each other, so their cache misses overlap.
#pragma once

#include "daemon/math/counts/grams/discounts.h"
#include "daemon/math/counts/grams/trie.h"

enum { LOOKUP_CHUNK = 128 };

// Interpolates `probs`, which start as the base probabilities, with the discounts of each level.
// `links` holds the context's rows by level, and moves on with the symbols.
void lookup_score(const struct trie *trie, union link *links, const symbol_id *ids, size_t count,
                  const struct discounts *discounts, double *probs) __attribute__((nonnull));

// By level and symbol. ROW_ABSENT where there is no entry yet, or a lone one.
struct positions {
    uint32_t at[MAX_ORDER + 1][LOOKUP_CHUNK];
};

// Also brings into the cache what learning these symbols will touch.
void lookup_positions(const struct trie *trie, const struct path *path, const symbol_id *ids,
                      size_t count, struct positions *positions) __attribute__((nonnull));
// Fills `links` up to the trie's order.
void path_links(const struct path *path, unsigned order, union link *links);
