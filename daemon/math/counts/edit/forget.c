// Forgetting a run of symbols. Its longest n-grams lose as much as the run occurred. An n-gram is
// then erased if it contains an erased one, or if it overlaps the run and all that came before it,
// or all that came after it, is erased. What is also known from elsewhere therefore stays.
//
// Erased n-grams keep their entries, with a count of 0, until the end.
#include "daemon/math/counts/counts.h"
#include "daemon/math/counts/tables.h"

// Faded counts do not tell how much of an n-gram came from the run. Every part of the run that is
// this long is then erased, wherever it came from.
enum { TELLING_LENGTH = 4 };

struct forgetting {
    struct counts *counts;
    const symbol_id *run; // NULL if each of the `parts` is a symbol to forget on its own
    size_t length;
    struct vocab *parts; // the run's learned n-grams, as the bytes of their symbols
    bool changed;
};

// An n-gram's entry. `link` is NULL if it has none.
struct place {
    union link *link;
    uint32_t at;
    uint64_t count;
};

static struct place place_of(const struct trie *trie, const symbol_id *gram, unsigned length)
{
    struct row spare;
    union link *link = trie_find(trie, gram, length - 1);
    const struct row *row = row_view(link ? *link : (union link){0}, &spare);
    uint32_t at = row_find(row, gram[length - 1]);
    return at == ROW_ABSENT ? (struct place){0} : (struct place){link, at, row_count(row, at)};
}

static void set_count(struct trie *trie, struct place place, uint64_t count)
{
    if (place.link)
        row_set_count(row_open(&trie->usage, place.link), place.at, count);
}

static struct span bytes_of(const symbol_id *gram, size_t length)
{
    return (struct span){(const char *)gram, length * sizeof *gram};
}

static bool same(const symbol_id *a, const symbol_id *b, size_t length)
{
    return span_equal(bytes_of(a, length), bytes_of(b, length));
}

// Whether an occurrence of the n-gram could share symbols with one of the run.
static bool overlaps(const struct forgetting *job, const symbol_id *gram, unsigned length)
{
    for (size_t at = 0; !job->run && at < length; at++)
        if (vocab_find(job->parts, bytes_of(gram + at, 1)) != SYMBOL_UNKNOWN)
            return true;
    for (size_t at = 0; job->run && at < length; at++)
        if (same(gram + at, job->run, MIN(length - at, job->length)) ||
            (at < job->length && same(gram, job->run + job->length - at - 1, at + 1)))
            return true;
    return vocab_find(job->parts, bytes_of(gram, length)) != SYMBOL_UNKNOWN;
}

// What follows the run keeps its count, as if it had been learned with the context cut there.
static void hand_over(struct forgetting *job, const symbol_id *gram, unsigned length,
                      uint64_t count)
{
    unsigned cut = 1;
    while (cut < length && overlaps(job, gram + cut, length - cut))
        cut++;
    if (cut == length)
        return;
    struct place heir = place_of(&job->counts->grams, gram + cut, length - cut);
    if (heir.count)
        set_count(&job->counts->grams, heir, heir.count + count - 1);
}

static void erase(struct forgetting *job, const symbol_id *gram, unsigned length)
{
    struct trie *grams = &job->counts->grams;
    struct place place = place_of(grams, gram, length);
    if (!place.count)
        return;
    job->changed = true;
    hand_over(job, gram, length, place.count);
    set_count(grams, place, 0);
    for (unsigned cut = 1; cut < length && overlaps(job, gram + cut, length - cut); cut++) {
        struct place suffix = place_of(grams, gram + cut, length - cut);
        if (!suffix.count || (suffix.count == 1 && cut + 1 == length))
            return; // a single symbol goes only with its frequency
        set_count(grams, suffix, suffix.count - 1);
        if (suffix.count > 1)
            return;
    }
}

static bool is_edited(const union link *link)
{
    return link_has_row(*link) && link->row->edited;
}

static bool context_is_erased(const struct walk *walk)
{
    const struct step *parent = &walk->steps[walk->level - 1];
    return is_edited(parent->link) && parent->next <= parent->link->row->size &&
           !row_count(parent->link->row, parent->next - 1);
}

static void spread_in_row(struct forgetting *job, struct walk *walk)
{
    bool orphaned = context_is_erased(walk);
    struct row spare;
    uint32_t size = orphaned || is_edited(walk->suffix) ? row_view(*walk->link, &spare)->size : 0;
    for (uint32_t at = 0; at < size; at++) {
        const struct row *row = row_view(*walk->link, &spare);
        symbol_id id = walk->gram[walk->level] = row_symbol(row, at);
        if (row_count(row, at) && (orphaned || !row_count_of(walk->suffix->row, id)))
            erase(job, walk->gram, walk->level + 1);
    }
    if (walk->level > 1 && is_edited(walk->link) && !walk->link->row->total &&
        overlaps(job, walk->gram, walk->level))
        erase(job, walk->gram, walk->level);
}

static void spread(struct forgetting *job)
{
    struct walk walk;
    while (job->changed) {
        job->changed = false;
        for (unsigned level = 1; level <= job->counts->grams.order; level++)
            for (walk_begin(&walk, &job->counts->grams, level); walk_next(&walk);)
                spread_in_row(job, &walk);
    }
}

// How often an n-gram was learned. Each longer one that ends in it has counted once in its suffix.
static uint64_t times_learned(const struct trie *grams, const symbol_id *gram, unsigned length)
{
    uint64_t times = place_of(grams, gram, length).count;
    struct walk walk;
    struct row spare;
    for (unsigned level = length; times && level <= grams->order; level++)
        for (walk_begin(&walk, grams, level); walk_next(&walk);)
            if (same(walk.gram + level - (length - 1), gram, length - 1))
                times += MAX(row_count_of(row_view(*walk.link, &spare), gram[length - 1]), 1) - 1;
    return times;
}

// The most times that the run can have occurred. If it never did as a whole, it may still have in
// part, so n-grams that were never seen do not count.
static uint64_t occurrences(const struct forgetting *job, unsigned window)
{
    if (job->length == window)
        return window == 1 ? counts_of(job->counts, job->run[0])
                           : times_learned(&job->counts->grams, job->run, window);
    uint64_t *repeats = mem_new(vocab_limit(job->parts), sizeof *repeats), times = 0;
    for (size_t at = 0; at + window <= job->length; at++) {
        symbol_id part = vocab_find(job->parts, bytes_of(job->run + at, window));
        if (part != SYMBOL_UNKNOWN)
            repeats[part]++;
    }
    for (symbol_id part = 0; part < vocab_limit(job->parts); part++) {
        if (!repeats[part])
            continue;
        symbol_id gram[MAX_ORDER + 1] = {0};
        memcpy(gram, vocab_text(job->parts, part).data, window * sizeof *gram);
        uint64_t most = (place_of(&job->counts->grams, gram, window).count - 1) / repeats[part] + 1;
        times = times ? MIN(times, most) : most;
    }
    free(repeats);
    return times;
}

static void subtract_plain(struct forgetting *job, const symbol_id *gram, unsigned length,
                           uint64_t times)
{
    struct place place = place_of(&job->counts->grams, gram, length);
    if (!place.link)
        return;
    uint64_t *plain = row_plain(place.link->row, place.at);
    *plain -= MIN(*plain, times);
    if (length == 1 && !*plain)
        erase(job, gram, 1);
}

// Takes the run's occurrences from its longest n-grams, and from the symbols and pairs in those.
static void subtract(struct forgetting *job, unsigned window, uint64_t times)
{
    struct trie *grams = &job->counts->grams;
    bool *learned = mem_new(job->length, sizeof *learned);
    for (size_t at = 0; at + window <= job->length; at++)
        if (place_of(grams, job->run + at, window).count)
            memset(learned + at, true, window);
    for (size_t at = 0; at + window <= job->length; at++) {
        struct place place = place_of(grams, job->run + at, window);
        if (place.count > times && job->length > window)
            set_count(grams, place, place.count - times);
        else
            erase(job, job->run + at, window);
    }
    for (size_t at = 0; at < job->length; at++)
        for (unsigned length = 1; length <= MIN(2, job->length - at); length++)
            if (learned[at] && learned[at + length - 1])
                subtract_plain(job, job->run + at, length, times);
    free(learned);
}

static void erase_telling_parts(struct forgetting *job, size_t length, unsigned window)
{
    for (size_t at = 0; at + window <= length; at++)
        erase(job, job->run + at, window);
}

static struct vocab *learned_parts(const struct trie *grams, const symbol_id *run, size_t length)
{
    struct vocab *parts = vocab_new();
    for (size_t at = 0; at < length; at++)
        for (unsigned size = 1;
             size <= MIN(length - at, grams->order + 1) && place_of(grams, run + at, size).count;
             size++)
            vocab_add(parts, bytes_of(run + at, size));
    return parts;
}

// A short run that was never learned may have been in part: its start stands in for it if that is
// long, or if nothing ever followed it.
static size_t length_to_forget(const struct trie *grams, const symbol_id *run, size_t length)
{
    unsigned window = (unsigned)MIN(length, grams->order + 1), start = 0;
    for (size_t at = 0; at + window <= length; at++)
        if (place_of(grams, run + at, window).count)
            return length;
    while (place_of(grams, run, start + 1).count)
        start++;
    bool open = start > 1 && !trie_find(grams, run, start)->bits;
    return open || start >= TELLING_LENGTH ? start : length;
}

void counts_forget(struct counts *counts, const symbol_id *run, size_t length)
{
    if (!length)
        return;
    symbol_id *ids = mem_copy(run, length, sizeof *run);
    for (size_t at = 0; at < length; at++)
        ids[at] = ids[at] < SYMBOL_START ? ids[at] : SYMBOL_UNKNOWN;
    size_t learned = length_to_forget(&counts->grams, ids, length);
    struct forgetting job = {counts, ids, learned, learned_parts(&counts->grams, ids, length),
                             false};
    unsigned window = (unsigned)MIN(learned, counts->grams.order + 1);
    counts_begin_edit(counts);
    subtract(&job, window, occurrences(&job, window));
    if (counts->faded)
        erase_telling_parts(&job, length, (unsigned)MIN(window, TELLING_LENGTH));
    spread(&job);
    counts_end_edit(counts);
    vocab_free(job.parts);
    free(ids);
}

void counts_forget_each(struct counts *counts, const symbol_id *ids, size_t count)
{
    struct forgetting job = {.counts = counts, .parts = vocab_new()};
    for (size_t i = 0; i < count; i++)
        if (counts_of(counts, ids[i]))
            vocab_add(job.parts, bytes_of(ids + i, 1));
    if (vocab_count(job.parts)) {
        counts_begin_edit(counts);
        for (size_t i = 0; i < count; i++)
            if (ids[i] < SYMBOL_START)
                subtract_plain(&job, ids + i, 1, UINT64_MAX);
        spread(&job);
        counts_end_edit(counts);
    }
    vocab_free(job.parts);
}
