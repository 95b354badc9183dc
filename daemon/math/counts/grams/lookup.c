// Probes are sorted into lists without branching, so that each loop does one predictable thing.
#include "daemon/math/counts/grams/lookup.h"

// A symbol of the chunk, with its context's row at one level.
struct probe {
    union link link;
    uint32_t number;
    symbol_id id;
    struct guess guess;
};

// The work on one level. It fills either `probs` or `at`.
struct pass {
    const symbol_id *ids; // with one more, whatever its value
    struct discounts discounts;
    double *probs;
    uint32_t *at;
    struct probe *next; // the end of the next level's probes
};

// Entries and headers are small, but may lie across two cache lines.
ALWAYS_INLINE struct guess fetched(const struct row *row, struct guess guess)
{
    __builtin_prefetch(row_entry(row, guess.at));
    __builtin_prefetch(row_entry(row, guess.at + 1) - 1);
    return guess;
}

ALWAYS_INLINE void probe_add(struct pass *pass, uint32_t number, union link link)
{
    __builtin_prefetch(link.row);
    __builtin_prefetch((union link){link.bits + offsetof(struct row, first) - 1}.row);
    pass->next->link = link;
    pass->next->number = number;
    pass->next->id = pass->ids[number];
    pass->next += link.bits != 0;
}

// Returns the link that the symbol leads to, if the row has links.
ALWAYS_INLINE union link probe_finish(struct pass *pass, bool linked, const struct probe *probe)
{
    const struct row *row = probe->link.row;
    uint32_t at = probe->guess.at;
    bool found = row_symbol(row, at) == probe->id;
    if (__builtin_expect(found + probe->guess.final == 0, false)) {
        at = index_probe(row, probe->id);
        found = at != ROW_ABSENT;
        at = found ? at : 0;
    }
    uint64_t mask = -(uint64_t)found;
    if (pass->probs) {
        double *p = &pass->probs[probe->number];
        *p = interpolate(&pass->discounts, row, row_count(row, at) & mask, *p);
    } else {
        pass->at[probe->number] = at | ~(uint32_t)mask;
        __builtin_prefetch(row_entry(row, row->size & ~(uint32_t)mask)); // where a new one goes
    }
    return (union link){linked ? row_link(row, at)->bits & mask : 0};
}

// The root is the same for all, so its probes need no list.
ALWAYS_INLINE void pass_root(struct pass *pass, const struct trie *trie, uint32_t count)
{
    const struct row *root = trie->root.row;
    struct guess guesses[LOOKUP_CHUNK];
    for (uint32_t number = 0; number < count; number++)
        guesses[number] = fetched(root, index_guess(root, pass->ids[number]));
    for (uint32_t number = 0; number < count; number++) {
        symbol_id id = pass->ids[number];
        struct probe probe = {trie->root, number, id, guesses[number]};
        union link link = probe_finish(pass, true, &probe);
        probe_add(pass, number + 1, id == SYMBOL_END ? trie->start : link);
    }
}

// Takes out the probes with lone links, and scores them. Returns how many are left.
ALWAYS_INLINE size_t pass_lone(struct pass *pass, struct probe *probes, size_t count)
{
    struct probe lone[LOOKUP_CHUNK];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct probe probe = probes[i];
        probes[kept] = lone[i - kept] = probe;
        kept += !link_is_lone(probe.link);
    }
    for (size_t i = 0; pass->probs && i < count - kept; i++) {
        double *p = &pass->probs[lone[i].number];
        *p = discounted(&pass->discounts, lone[i].link.bits >> 1 == lone[i].id) +
             pass->discounts.of[1] * *p;
    }
    return kept;
}

// Fetches the rows' slots, and then the entries that those name.
ALWAYS_INLINE void guess_all(struct probe *probes, size_t count)
{
    struct probe *longs[LOOKUP_CHUNK], *shorts[LOOKUP_CHUNK], **longs_end = longs,
                                                              **shorts_end = shorts;
    for (struct probe *probe = probes; probe < probes + count; probe++) {
        bool is_long = probe->link.row->index_bits;
        *longs_end = *shorts_end = probe;
        longs_end += is_long;
        shorts_end += !is_long;
    }
    for (struct probe **probe = longs; probe < longs_end; probe++)
        index_prefetch((*probe)->link.row, (*probe)->id);
    for (struct probe **probe = shorts; probe < shorts_end; probe++)
        (*probe)->guess =
            fetched((*probe)->link.row, guess_short((*probe)->link.row, (*probe)->id));
    for (struct probe **probe = longs; probe < longs_end; probe++)
        (*probe)->guess = fetched((*probe)->link.row, guess_long((*probe)->link.row, (*probe)->id));
}

ALWAYS_INLINE void pass_rows(struct pass *pass, bool linked, struct probe *probes, size_t count)
{
    guess_all(probes, count);
    for (const struct probe *probe = probes; probe < probes + count; probe++) {
        union link link = probe_finish(pass, linked, probe);
        if (linked)
            probe_add(pass, probe->number + 1, link);
    }
}

ALWAYS_INLINE void look_up(const struct trie *trie, union link *links, const symbol_id *ids,
                           size_t count, const struct discounts *discounts, double *probs,
                           struct positions *positions)
{
    symbol_id padded[LOOKUP_CHUNK + 1];
    memcpy(padded, ids, count * sizeof *ids);
    padded[count] = SYMBOL_UNKNOWN;
    struct probe lists[2][LOOKUP_CHUNK + 1];
    size_t probes = 0;
    for (unsigned level = 0; trie->root.row && level <= trie->order; level++) {
        struct probe *list = lists[level & 1], *next = lists[~level & 1];
        struct pass pass = {padded, probs ? discounts[level] : (struct discounts){{0}}, probs,
                            probs ? NULL : positions->at[level], next};
        if (level == trie->order) {
            pass_rows(&pass, false, list, pass_lone(&pass, list, probes));
            return;
        }
        probe_add(&pass, 0, links[level + 1]);
        if (level == 0)
            pass_root(&pass, trie, (uint32_t)count);
        else
            pass_rows(&pass, true, list, probes);
        // The context after the last symbol is the next chunk's first.
        bool beyond = pass.next > next && pass.next[-1].number == count;
        links[level + 1] = beyond ? pass.next[-1].link : (union link){0};
        probes = (size_t)(pass.next - next) - beyond;
    }
}

void lookup_score(const struct trie *trie, union link *links, const symbol_id *ids, size_t count,
                  const struct discounts *discounts, double *probs)
{
    look_up(trie, links, ids, count, discounts, probs, NULL);
}

void lookup_positions(const struct trie *trie, const struct path *path, const symbol_id *ids,
                      size_t count, struct positions *positions)
{
    union link links[MAX_ORDER + 1];
    path_links(path, trie->order, links);
    memset(positions->at, 0xff, (trie->order + 1) * sizeof *positions->at);
    look_up(trie, links, ids, count, NULL, NULL, positions);
}

void path_links(const struct path *path, unsigned order, union link *links)
{
    for (unsigned level = 0; level <= order; level++)
        links[level] = level <= path->depth ? *path->links[level] : (union link){0};
}
