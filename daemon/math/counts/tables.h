// The inside of `struct counts`, for the files of this folder:
//
//   rows/      the successors of one context, and the indexes that queries make of them
//   grams/     the tree of rows, look-ups in chunks, and the discounts
//   spelling/  the symbols by prefix
//   query/     the two estimators, as mixtures of rows to search or draw from, and ARPA text
//   edit/      what visits the whole tree: fading, forgetting, merging, saving and loading
#pragma once

#include "common/base/archive.h"
#include "daemon/math/counts/grams/discounts.h"
#include "daemon/math/counts/grams/trie.h"
#include "daemon/math/counts/spelling/prefixes.h"
#include "daemon/math/counts/symbol_set.h"

struct counts {
    // An n-gram counts once for each symbol that it was seen after, and once for each time that it
    // was learned with no longer context. Every symbol of the root has a plain count, and
    // SYMBOL_END never has one.
    struct trie grams;
    struct tally tallies[MAX_ORDER + 1];
    uint64_t total;
    uint32_t vocabulary;
    bool faded;

    struct prefixes prefixes; // of the root's first `spelled` entries, weighted by their counts,
    struct symbol_set stale;  // but for these
    uint32_t spelled;
    struct symbol_set seen; // for searches, which leave it empty
};

// To be called before rows are edited.
void counts_begin_edit(struct counts *counts);
// Tidies the rows after edits, and derives from them all that learning keeps up to date.
void counts_end_edit(struct counts *counts);

// Makes the index of prefixes afresh; without a vocabulary it stays empty.
void spelling_rebuild(struct counts *counts, const struct vocab *vocab);
// Both take counts that have a vocabulary. The first follows a rise of a symbol's count in the
// root.
void spelling_note(struct counts *counts, symbol_id id, bool fresh);
void spelling_catch_up(struct counts *counts);

// After a context with these rows.
double ngram_probability(const struct counts *counts, const struct path *path, symbol_id id);

// The uniform distribution under all contexts: each symbol, the end and the unknown.
static inline double counts_base(const struct counts *counts)
{
    return 1 / (counts->vocabulary + 2.0);
}
