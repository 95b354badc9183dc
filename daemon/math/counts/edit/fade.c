// Fading halves what was learned directly, and derives the counts of shorter contexts again.
#include "daemon/math/counts/counts.h"
#include "daemon/math/counts/tables.h"

static bool all_known(const struct counts *counts, const symbol_id *gram, unsigned length)
{
    for (unsigned i = 0; i < length; i++)
        if (gram[i] < SYMBOL_START && !counts_of(counts, gram[i]))
            return false;
    return true;
}

static uint64_t halved(uint64_t count, struct rng *rng)
{
    return (count + (rng_next(rng) >> 63)) / 2;
}

// A pair goes at once if one of its symbols has gone.
static void halve_plain(struct counts *counts, unsigned level, struct rng *rng)
{
    struct walk walk;
    for (walk_begin(&walk, &counts->grams, level); walk_next(&walk);) {
        const struct row *row = walk.link->row;
        for (uint32_t at = 0; row && at < row->size; at++) {
            walk.gram[level] = row_symbol(row, at);
            *row_plain(row, at) =
                all_known(counts, walk.gram, level + 1) ? halved(*row_plain(row, at), rng) : 0;
        }
    }
}

// An n-gram goes at once if one of its symbols has gone.
static void halve_row(const struct counts *counts, struct walk *walk, struct rng *rng)
{
    struct row *row = row_open(&walk->trie->usage, walk->link);
    bool known = all_known(counts, walk->gram, walk->level);
    for (uint32_t at = 0; at < row->size; at++) {
        symbol_id id = row_symbol(row, at);
        uint64_t half = halved(row_count(row, at), rng);
        row_set_count(row, at, half && known && all_known(counts, &id, 1) ? half : 0);
    }
}

// Adds each n-gram of the row that has a count to the count of its suffix, or takes it away.
static void pass_down(const struct walk *walk, bool add)
{
    struct row spare, *suffix = walk->suffix->row;
    const struct row *row = row_view(*walk->link, &spare);
    for (uint32_t at = 0; at < row->size; at++) {
        if (!row_count(row, at))
            continue;
        uint32_t below = row_find(suffix, row_symbol(row, at));
        uint64_t count = row_count(suffix, below);
        row_set_count(suffix, below, add ? count + 1 : count - (count > 0));
    }
}

// An n-gram stays while it is the context of another, or has a plain count.
static void keep_needed(struct row *row)
{
    for (uint32_t at = 0; at < row->size; at++)
        if (!row_count(row, at) && ((row->kind & ROW_LINKED && row_link(row, at)->bits) ||
                                    (row->kind & ROW_PLAIN && *row_plain(row, at))))
            row_set_count(row, at, 1);
}

// Leaves only what each n-gram learned directly, and halves that in all but the last level.
static void halve_inner(struct counts *counts, struct rng *rng)
{
    struct walk walk;
    for (unsigned level = 1; level <= counts->grams.order; level++) {
        for (walk_begin(&walk, &counts->grams, level); walk_next(&walk);)
            pass_down(&walk, false);
        for (walk_begin(&walk, &counts->grams, level - 1); walk_next(&walk);)
            if (walk.link->bits)
                halve_row(counts, &walk, rng);
    }
}

static void rebuild_level(struct counts *counts, unsigned level, struct rng *rng)
{
    struct walk walk;
    for (walk_begin(&walk, &counts->grams, level); walk_next(&walk);) {
        if (!walk.link->bits)
            continue;
        if (level == counts->grams.order)
            halve_row(counts, &walk, rng);
        keep_needed(walk.link->row);
        if (level > 0)
            pass_down(&walk, true);
        row_tidy(&counts->grams.usage, walk.link);
    }
}

void counts_fade(struct counts *counts, struct rng *rng)
{
    counts_begin_edit(counts);
    halve_plain(counts, 0, rng);
    halve_plain(counts, 1, rng);
    halve_inner(counts, rng);
    for (unsigned level = counts->grams.order + 1; level-- > 0;)
        rebuild_level(counts, level, rng);
    counts->faded = true;
    counts_end_edit(counts);
}
