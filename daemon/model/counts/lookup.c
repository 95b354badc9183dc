#include "lookup.h"

// The positions of a batch whose context has a row at one level.
struct level {
    size_t count;
    uint32_t positions[LOOKUP_BATCH + 1];
    union link links[LOOKUP_BATCH + 1];
};

static inline void level_add(struct level *level, uint32_t position, union link link)
{
    __builtin_prefetch(link.row);
    level->positions[level->count] = position;
    level->links[level->count] = link;
    level->count += link.bits != 0;
}

// Fetches first the index slots and then the entries that they name.
static inline void level_prefetch(const struct level *level, const symbol_id *ids)
{
    uint32_t long_rows[LOOKUP_BATCH + 1];
    size_t count = 0, kept = 0;
    for (uint32_t i = 0; i < level->count; i++) {
        long_rows[count] = i;
        count += !link_is_lone(level->links[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct row *row = level->links[long_rows[i]].row;
        __builtin_prefetch(row_entry(row, row->size - 1));
        long_rows[kept] = long_rows[i];
        kept += row_is_indexed(row);
    }
    for (size_t i = 0; i < kept; i++) {
        uint32_t j = long_rows[i];
        struct probe probe = row_probe(level->links[j].row, ids[level->positions[j]]);
        __builtin_prefetch(&probe.slots[probe.at]);
    }
    for (size_t i = 0; i < kept; i++) {
        const struct row *row = level->links[long_rows[i]].row;
        struct probe probe = row_probe(row, ids[level->positions[long_rows[i]]]);
        __builtin_prefetch(row_entry(row, probe.slots[probe.at] & probe.mask) - 1);
    }
}

// Looks up one level, and gathers in `next`, unless that is NULL, the rows that it leads to.
static inline __attribute__((always_inline)) void
level_find(const struct level *level, const symbol_id *ids, union link after_end,
           struct level *next, const struct discounts *discounts, double *probs)
{
    for (size_t i = 0; i < level->count; i++) {
        uint32_t position = level->positions[i];
        struct row spare;
        const struct row *row = next ? level->links[i].row : row_view(level->links[i], &spare);
        uint32_t at = row_find(row, ids[position]);
        if (probs)
            probs[position] = interpolate(discounts, row, at == ROW_ABSENT ? 0 : row_count(row, at),
                                          probs[position]);
        union link link = next && at != ROW_ABSENT ? *row_link(row, at) : (union link){0};
        if (next)
            level_add(next, position + 1, ids[position] == SYMBOL_END ? after_end : link);
    }
}

static inline __attribute__((always_inline)) void
look_up(const struct trie *trie, union link *links, const symbol_id *ids, size_t count,
        const struct discounts *discounts, double *probs)
{
    struct level levels[2], *level = &levels[0];
    level->count = 0;
    for (uint32_t position = 0; position < count; position++)
        level_add(level, position, trie->root);
    for (unsigned depth = 0; depth < trie->order; depth++) {
        struct level *next = &levels[!(depth & 1)];
        next->count = 0;
        level_add(next, 0, links[depth + 1]);
        level_find(level, ids, depth ? (union link){0} : trie->start, next,
                   probs ? &discounts[depth] : NULL, probs);
        bool beyond = next->count && next->positions[next->count - 1] == count;
        links[depth + 1] = beyond ? next->links[--next->count] : (union link){0};
        level = next;
        level_prefetch(level, ids);
    }
    if (probs)
        level_find(level, ids, (union link){0}, NULL, &discounts[trie->order], probs);
}

void lookup_score(const struct trie *trie, union link *links, const symbol_id *ids, size_t count,
                  const struct discounts *discounts, double *probs)
{
    look_up(trie, links, ids, count, discounts, probs);
}

void lookup_warm(const struct trie *trie, const struct path *path, const symbol_id *ids,
                 size_t count)
{
    union link links[MAX_ORDER + 1];
    path_links(path, trie->order, links);
    look_up(trie, links, ids, count, NULL, NULL);
}

void path_links(const struct path *path, unsigned order, union link *links)
{
    for (unsigned level = 0; level <= order; level++)
        links[level] = level <= path->depth ? *path->links[level] : (union link){0};
}
