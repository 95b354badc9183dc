// The exact top k of a mixture, by the threshold algorithm (Fagin, Lotem and Naor, 2003): read
// each source from its heaviest symbol down, until no unread symbol can beat the k-th best.
//
// With a prefix, the rows are read through a filter, and the index of prefixes is one more source.
// A common prefix soon fills the ranking from the rows, and a rare one soon exhausts the index.
#include "daemon/math/counts/query/descent.h"
#include "daemon/math/counts/query/mixture.h"
#include "daemon/math/counts/recent.h"

// About as many steps through a row take the time of one completion.
enum { STEPS_PER_ROUND = 12 };

struct search {
    const struct mixture *mixture;
    struct counts *counts;
    struct ranking *ranking;

    bool filtered;
    bool weighted; // the weights of `completions` are the counts of the first component
    struct completions completions;

    double share, recent_scale; // p = share * mixture + recent_scale * recent weight
    struct recent *recent;      // NULL if it has no share
    weight_queue unread_recent;

    struct descent *descents; // by component
};

static void offer(struct search *search, symbol_id id, double p)
{
    double recent = search->recent ? search->recent_scale * recent_weight(search->recent, id) : 0;
    ranking_offer(search->ranking, id, search->share * p + recent);
}

static void consider(struct search *search, symbol_id id)
{
    if (id != SYMBOL_END && symbol_set_add(&search->counts->seen, id))
        offer(search, id, mixture_p(search->mixture, id));
}

// The same for an entry of a component. With no other component, that spares looking it up again.
static void consider_entry(struct search *search, unsigned level, uint32_t at)
{
    const struct mixture *mixture = search->mixture;
    const struct component *component = &mixture->components[level];
    const struct column *column = &component->column;
    symbol_id id = row_symbol(column->row, at);
    if (mixture->size > 1)
        consider(search, id);
    else if (id != SYMBOL_END && symbol_set_add(&search->counts->seen, id))
        offer(search, id,
              mixture->base +
                  component_weight(component, row_measure(column->row, column->measure, at)));
}

// A recent symbol need not have been learned. It then gets nothing from the mixture.
static void read_recent(struct search *search)
{
    symbol_id id = queue_pop(&search->unread_recent);
    if (counts_of(search->counts, id))
        consider(search, id);
    else
        offer(search, id, 0);
}

// Reads on to a symbol with the prefix, but only so far. False if it got to none.
static bool read_component(struct search *search, unsigned level)
{
    struct descent *descent = &search->descents[level];
    for (int step = 0; step < STEPS_PER_ROUND && descent_bound(descent); step++) {
        uint32_t at = descent_step(descent);
        if (at == ROW_ABSENT)
            continue;
        symbol_id id = row_symbol(descent->column->row, at);
        if (!search->filtered || completions_include(&search->completions, id)) {
            consider_entry(search, level, at);
            return true;
        }
    }
    return false;
}

static void read_first(struct search *search)
{
    if (search->filtered)
        consider(search, completions_next(&search->completions));
    else if (descent_bound(&search->descents[0]))
        read_component(search, 0);
}

// The greatest value that an unread symbol can have in a component.
static uint64_t unread_value(const struct search *search, unsigned level)
{
    uint64_t value = descent_bound(&search->descents[level]);
    if (level > 0 || !search->filtered)
        return value;
    uint32_t weight = queue_top_weight(&search->completions.frontier);
    return !weight || (search->weighted && weight < UINT32_MAX) ? MIN(value, weight) : value;
}

// The most that each component can give to an unread symbol. Returns how many can give anything.
static unsigned component_bounds(const struct search *search, double *bounds)
{
    unsigned level = 0;
    for (uint64_t value; level < search->mixture->size && (value = unread_value(search, level));
         level++)
        bounds[level] = component_weight(&search->mixture->components[level], value);
    return level;
}

// Reads on in the sources that still matter. False once the ranking is final.
static bool read_round(struct search *search)
{
    double bounds[MAX_ORDER + 1];
    unsigned components = component_bounds(search, bounds);
    // Summed as a symbol's probability is, so that a tie with the k-th best ends the search.
    double most = components ? search->mixture->base : 0;
    for (unsigned level = 0; level < components; level++)
        most += bounds[level];
    double recent = search->recent_scale * queue_top_weight(&search->unread_recent);
    double excess = search->share * most + recent - ranking_floor(search->ranking);
    if (!(excess > 0))
        return false;
    double minor = excess / (2 * components + 2);
    bool found = recent > 0 && recent >= minor;
    if (found)
        read_recent(search);
    for (unsigned level = search->weighted; level < components; level++)
        if (search->share * bounds[level] >= minor)
            found |= read_component(search, level);
    // The first component has all the symbols, so that reading it to its end settles any search.
    if (components && (!found || (search->weighted && search->share * bounds[0] >= minor)))
        read_first(search);
    return true;
}

static void begin_prefix(struct search *search, const struct query *query)
{
    struct counts *counts = search->counts;
    if (counts->prefixes.vocab != query->vocab)
        counts_spell(counts, query->vocab);
    spelling_catch_up(counts);
    completions_begin(&search->completions, &counts->prefixes, query->prefix);
    search->filtered = true;
    search->weighted =
        search->mixture->size && search->mixture->components[0].column.measure == MEASURE_COUNT;
    for (unsigned level = search->weighted; level < search->mixture->size; level++)
        descent_narrow(&search->descents[level], &counts->grams.usage, query->vocab, query->prefix);
}

static void begin_recent(struct search *search, const struct query *query, struct recent *recent)
{
    recent_gather(recent, query->recency, search->filtered ? &search->completions : NULL);
    if (!recent->total)
        return;
    search->recent = recent;
    // Otherwise the first few words of a stream would share all the weight, and outrank the rest.
    double filled = query->recency_grows ? MIN(1, (double)recent->total / FULL_WEIGHT) : 1;
    search->share = 1 - filled * query->recency_weight;
    search->recent_scale = filled * query->recency_weight / recent->total;
    ARRAY_RESERVE(search->unread_recent, recent->count);
    for (uint32_t i = 0; i < recent->count; i++)
        queue_push(&search->unread_recent, recent->weights[i], recent->ids[i]);
}

void mixture_predict(const struct mixture *mixture, struct counts *counts,
                     const struct query *query, struct ranking *ranking)
{
    struct descent descents[MAX_ORDER + 1];
    struct search search = {mixture, counts, ranking, .share = 1, .descents = descents};
    for (unsigned level = 0; level < mixture->size; level++)
        descent_begin(&descents[level], &mixture->components[level].column);
    struct recent recent;
    if (query->prefix.size)
        begin_prefix(&search, query);
    if (query->recency && query->recency_weight > 0)
        begin_recent(&search, query, &recent);
    while (read_round(&search))
        continue;
    ranking->end = search.share * mixture_p(mixture, SYMBOL_END);
    // With nothing learned, `bigram` has no symbol to put its mass on.
    ranking->unknown = mixture->size || mixture->base > 0 ? search.share * mixture->base : 1;
    symbol_set_clear(&counts->seen);
    for (unsigned level = 0; level < mixture->size; level++)
        free(descents[level].frontier.items);
    ARRAY_FREE(search.completions.frontier);
    ARRAY_FREE(search.unread_recent);
}
