#include "daemon/math/counts/grams/trie.h"

void trie_clear(struct trie *trie)
{
    struct walk walk;
    for (unsigned level = trie->order + 1; level-- > 0;)
        for (walk_begin(&walk, trie, level); walk_next(&walk);)
            row_free(&trie->usage, walk.link);
}

// Takes the link of a row with links.
static inline union link *follow(const union link *link, symbol_id symbol)
{
    uint32_t at = link && link->bits ? row_find(link->row, symbol) : ROW_ABSENT;
    return at == ROW_ABSENT ? NULL : row_link(link->row, at);
}

union link *trie_find(const struct trie *trie, const symbol_id *context, unsigned length)
{
    bool started = length && context[0] == SYMBOL_START;
    union link *link = (union link *)(started ? &trie->start : &trie->root);
    for (unsigned i = started; i < length; i++)
        link = follow(link, context[i]);
    return link;
}

void trie_path(const struct trie *trie, const symbol_id *context, unsigned length,
               struct path *path)
{
    path->depth = 0;
    path->links[0] = (union link *)&trie->root;
    for (unsigned level = 1; level <= MIN(length, trie->order); level++) {
        path->links[level] = trie_find(trie, context + length - level, level);
        if (!path->links[level])
            return;
        path->depth = level;
    }
}

// Writes the longest context that the order allows, and returns its length.
static unsigned longest_context(const struct trie *trie, const struct context *context,
                                symbol_id *gram)
{
    unsigned length = 0;
    if (context->length < trie->order)
        gram[length++] = SYMBOL_START;
    for (uint32_t at = context->length - MIN(context->length, trie->order); at < context->length;
         at++)
        gram[length++] = context->ids[at] < SYMBOL_START ? context->ids[at] : SYMBOL_UNKNOWN;
    return length;
}

union link *trie_context_link(const struct trie *trie, const struct context *context)
{
    symbol_id gram[MAX_ORDER];
    return trie_find(trie, gram, longest_context(trie, context, gram));
}

void trie_context_path(const struct trie *trie, const struct context *context, struct path *path)
{
    symbol_id gram[MAX_ORDER];
    trie_path(trie, gram, longest_context(trie, context, gram), path);
}

void walk_begin(struct walk *walk, const struct trie *trie, unsigned level)
{
    *walk = (struct walk){.trie = (struct trie *)trie, .level = level};
    walk->steps[0].link = &walk->trie->root;
}

// The link of the next context one level down, or NULL if the row at this depth has no more.
static union link *next_child(struct walk *walk)
{
    struct step *step = &walk->steps[walk->depth];
    const struct row *row = step->link->row;
    uint32_t size = row ? row->size : 0;
    if (step->next < size && row_symbol(row, step->next) == SYMBOL_END)
        step->next++;
    uint32_t at = step->next++;
    if (at >= size) {
        walk->gram[walk->depth] = SYMBOL_START;
        return walk->depth == 0 && at == size ? &walk->trie->start : NULL;
    }
    if (at + 4 < size)
        __builtin_prefetch(row_link(row, at + 4)->row);
    walk->gram[walk->depth] = row_symbol(row, at);
    return row_link(row, at);
}

bool walk_next(struct walk *walk)
{
    if (walk->level == 0) {
        walk->link = &walk->trie->root;
        return walk->steps[0].next++ == 0;
    }
    for (;;) {
        unsigned depth = walk->depth;
        walk->link = next_child(walk);
        if (!walk->link && depth == 0)
            return false;
        if (!walk->link) {
            walk->depth--;
            continue;
        }
        walk->suffix =
            depth ? follow(walk->steps[depth].suffix, walk->gram[depth]) : &walk->trie->root;
        if (depth + 1 == walk->level)
            return true;
        walk->steps[++walk->depth] = (struct step){walk->link, walk->suffix, 0};
    }
}
