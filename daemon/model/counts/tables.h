// The inside of `struct counts`, for the files of this folder.
#pragma once

#include "counts/discounts.h"
#include "counts/prefixes.h"
#include "counts/trie.h"

struct counts {
    // Kneser-Ney's counts. An n-gram counts once for each symbol that it was seen after, and once
    // for each time that it was learned with no longer context.
    struct trie grams;
    // The frequency of each symbol and, unless `grams` is of order 1 and has them already, of
    // each pair. Its root holds the same symbols as that of `grams`, but for SYMBOL_END.
    struct trie plain;
    struct tally tallies[MAX_ORDER + 1]; // of `grams`
    struct prefixes prefixes;            // of the root of `grams`
    bool faded;
    ARRAY(uint64_t) seen; // a bit per symbol, for searches, which leave it clear
};

// Tidies the rows after edits, and derives from them all that learning keeps up to date.
void counts_settle(struct counts *counts);

// The uniform distribution under all contexts: each symbol, the end and the unknown.
static inline double counts_base(const struct counts *counts)
{
    return 1 / (counts_vocabulary(counts) + 2.0);
}
