// The exact top k of a mixture, by the threshold algorithm (Fagin, Lotem and Naor, 2003): read
// each source from its heaviest symbol down, until no unread symbol can beat the k-th best.
//
// With a prefix, the rows are read through a filter, and the index of prefixes is one more source.
// A common prefix soon fills the ranking from the rows, and a rare one soon exhausts the index.
#include "mixture.h"
#include "recent.h"

// How many entries of a row are filtered in about the time that weighing one symbol takes.
enum { FILTERED_ENTRIES = 48 };

struct search {
    const struct mixture *mixture;
    struct counts *counts;
    struct ranking *ranking;
    uint32_t next[MAX_ORDER + 1]; // the first unread entry of each part
    id_array seen;

    bool filtered;
    bool weighted; // the weights of `completions` are the counts of the first part
    struct completions completions;

    double share, recent_scale; // p = share * mixture + recent_scale * recent weight
    struct recent *recent;      // NULL if it has no share
    weight_heap unread_recent;
};

static bool first_sight(struct search *search, symbol_id id)
{
    ARRAY_EXTEND(search->counts->seen, (size_t)id / 64 + 1);
    uint64_t *word = &search->counts->seen.items[id / 64], bit = UINT64_C(1) << id % 64;
    if (*word & bit)
        return false;
    *word |= bit;
    ARRAY_PUSH(search->seen, id);
    return true;
}

static void offer(struct search *search, symbol_id id, double p)
{
    double recent = search->recent ? search->recent_scale * recent_weight(search->recent, id) : 0;
    ranking_offer(search->ranking, id, search->share * p + recent);
}

static void consider(struct search *search, symbol_id id)
{
    if (id != SYMBOL_END && first_sight(search, id))
        offer(search, id, mixture_p(search->mixture, id));
}

// A recent symbol need not have been learned. It then gets nothing from the mixture.
static void read_recent(struct search *search)
{
    symbol_id id = heap_pop(&search->unread_recent);
    if (counts_of(search->counts, id))
        consider(search, id);
    else
        offer(search, id, 0);
}

static void read_part(struct search *search, unsigned level)
{
    const struct row *row = search->mixture->parts[level].row;
    uint32_t at = search->next[level];
    if (search->filtered) {
        uint32_t stop = MIN(row->size, at + FILTERED_ENTRIES);
        while (at < stop && !completions_include(&search->completions, row_symbol(row, at)))
            at++;
        search->next[level] = at;
        if (at == stop)
            return;
    }
    search->next[level] = at + 1;
    consider(search, row_symbol(row, at));
}

// The greatest count that an unread symbol can have in a part.
static uint64_t unread_count(const struct search *search, unsigned level)
{
    const struct row *row = search->mixture->parts[level].row;
    uint64_t count = search->next[level] < row->size ? row_count(row, search->next[level]) : 0;
    if (level > 0 || !search->filtered)
        return count;
    uint32_t weight = heap_top_weight(&search->completions.frontier);
    return !weight || (search->weighted && weight < UINT32_MAX) ? MIN(count, weight) : count;
}

// The most that each part can give to an unread symbol. Returns how many can give anything.
static unsigned part_bounds(const struct search *search, double *bounds)
{
    unsigned level = 0;
    for (uint64_t count; level < search->mixture->size && (count = unread_count(search, level));
         level++)
        bounds[level] = part_weight(&search->mixture->parts[level], count);
    return level;
}

// Reads on in the sources that still matter. False once the ranking is final.
static bool read_round(struct search *search)
{
    double bounds[MAX_ORDER + 1];
    unsigned parts = part_bounds(search, bounds);
    // Summed as a symbol's probability is, so that a tie with the k-th best ends the search.
    double most = parts ? search->mixture->base : 0;
    for (unsigned level = 0; level < parts; level++)
        most += bounds[level];
    double recent = search->recent_scale * heap_top_weight(&search->unread_recent);
    double excess = search->share * most + recent - ranking_floor(search->ranking);
    if (!(excess > 0))
        return false;
    double minor = excess / (2 * parts + 2);
    if (recent > 0 && recent >= minor)
        read_recent(search);
    for (unsigned level = 1; level < parts; level++)
        if (search->share * bounds[level] >= minor)
            read_part(search, level);
    if (parts && search->filtered)
        consider(search, completions_next(&search->completions));
    if (parts && !search->weighted)
        read_part(search, 0);
    return true;
}

static void begin_prefix(struct search *search, const struct query *query)
{
    struct counts *counts = search->counts;
    if (counts->prefixes.vocab != query->vocab)
        counts_spell(counts, query->vocab);
    completions_begin(&search->completions, &counts->prefixes, query->prefix);
    search->filtered = true;
    search->weighted =
        search->mixture->size && search->mixture->parts[0].row == counts->grams.root.row;
}

static void begin_recent(struct search *search, const struct query *query, struct recent *recent)
{
    recent_gather(recent, query->recency, search->filtered ? &search->completions : NULL);
    if (!recent->total)
        return;
    search->recent = recent;
    search->share = 1 - query->recency_weight;
    search->recent_scale = query->recency_weight / recent->total;
    ARRAY_RESERVE(search->unread_recent, recent->count);
    for (uint32_t i = 0; i < recent->count; i++)
        heap_push(&search->unread_recent, recent->weights[i], recent->ids[i]);
}

void mixture_predict(const struct mixture *mixture, struct counts *counts,
                     const struct query *query, struct ranking *ranking)
{
    struct search search = {.mixture = mixture, .counts = counts, .ranking = ranking, .share = 1};
    struct recent recent;
    ARRAY_RESERVE(search.seen, 100);
    if (query->prefix.size)
        begin_prefix(&search, query);
    if (query->recency && query->recency_weight > 0)
        begin_recent(&search, query, &recent);
    while (read_round(&search))
        continue;
    ranking->end = search.share * mixture_end(mixture);
    // With nothing learned, `bigram` has no symbol to put its mass on.
    ranking->unknown = mixture->size || mixture->can_end ? search.share * mixture->base : 1;
    ARRAY_EACH (id, search.seen)
        counts->seen.items[*id / 64] = 0;
    ARRAY_FREE(search.seen);
    ARRAY_FREE(search.completions.frontier);
    ARRAY_FREE(search.unread_recent);
}
