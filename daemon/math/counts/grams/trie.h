// N-grams as a tree of rows: an entry links to the row of its context extended by its symbol.
// A row's level is the length of its context. Every n-gram's prefix and suffix are present too.
#pragma once

#include "daemon/math/counts/context.h"
#include "daemon/math/counts/rows/row.h"

// Begins a context that reaches back to the start of its sequence. No row holds it.
#define SYMBOL_START (SYMBOL_MISSING - 1)

struct trie {
    unsigned order; // the last level, at least 1
    union link root, start;
    struct row_usage usage;
};

static inline unsigned level_kind(unsigned level, unsigned order)
{
    return (level < order ? ROW_LINKED : ROW_BARE) | (level <= 1 ? ROW_PLAIN : ROW_BARE);
}

void trie_clear(struct trie *trie);
// The link of a context, which may begin with SYMBOL_START. NULL if it was never seen.
union link *trie_find(const struct trie *trie, const symbol_id *context, unsigned length);
// The same for as much of a stream's context as the order allows.
union link *trie_context_link(const struct trie *trie, const struct context *context);

// The links of a context's suffixes, by length, as far as they were ever seen. Valid until the
// trie changes.
struct path {
    unsigned depth; // the last level with a link
    union link *links[MAX_ORDER + 1];
};

void trie_path(const struct trie *trie, const symbol_id *context, unsigned length,
               struct path *path);
void trie_context_path(const struct trie *trie, const struct context *context, struct path *path);

// Visits the contexts of one level: `for (walk_begin(&walk, trie, level); walk_next(&walk);)`.
// Rows of that level may change in any way meanwhile, and the others in their counts.
struct walk {
    symbol_id gram[MAX_ORDER + 1]; // the context, and room for a successor
    union link *link;              // perhaps empty
    union link *suffix;            // of the context without its first symbol; NULL at level 0
    struct trie *trie;
    unsigned level, depth;
    struct step {
        union link *link, *suffix;
        uint32_t next;
    } steps[MAX_ORDER + 1];
};

void walk_begin(struct walk *walk, const struct trie *trie, unsigned level);
bool walk_next(struct walk *walk);
