#include "daemon/math/anomaly/rare_variants.h"

// An event is rare below RARE_SHARE of the sequences. If that would doubt more than MOST_DOUBTED
// of them, they vary by nature. Under FEWEST_SEQUENCES, shares say too little.
#define RARE_SHARE 0.02
#define MOST_DOUBTED 0.1
#define FEWEST_SEQUENCES 500
// The most that a variant may have of all sequences, and the fewest of them, to be a side variant.
#define SIDE_VARIANT_SHARE 0.005
#define SIDE_VARIANT_SEQUENCES 5

struct event_counts {
    double sequences;
    double *having;  // how many have each event
    id_array common; // the events that few lack, in rising order
};

static struct event_counts count_trusted(const struct variant *variants, size_t count,
                                         symbol_id limit)
{
    struct event_counts counts = {.having = mem_new(limit, sizeof(double))};
    for (const struct variant *variant = variants; variant < variants + count; variant++) {
        double weight = variant->doubtful ? 0 : variant->count;
        counts.sequences += weight;
        ARRAY_EACH (id, variant->events)
            counts.having[*id] += weight;
    }
    for (symbol_id id = 0; id < limit; id++)
        if (counts.having[id] > (1 - RARE_SHARE) * counts.sequences)
            ARRAY_PUSH(counts.common, id);
    return counts;
}

// Sets `telling` and `lacks` if it does.
static bool stands_out(struct variant *variant, const struct event_counts *counts)
{
    size_t matched = 0;
    bool has_rare = false;
    ARRAY_EACH (id, variant->events) {
        matched += matched < counts->common.count && *id == counts->common.items[matched];
        if (counts->having[*id] < RARE_SHARE * counts->sequences) {
            has_rare = true;
            variant->telling = *id;
        }
    }
    variant->lacks = !has_rare && matched < counts->common.count;
    if (variant->lacks)
        variant->telling = counts->common.items[matched];
    return has_rare || variant->lacks;
}

// Doubts those that stand out among the trusted, if they are no more than `room`. Returns how many.
static double doubt_more(struct variant *variants, size_t count, symbol_id limit, double room)
{
    struct event_counts counts = count_trusted(variants, count, limit);
    double found = 0;
    for (struct variant *variant = variants; variant < variants + count; variant++)
        found += !variant->doubtful && stands_out(variant, &counts) ? variant->count : 0;
    for (struct variant *variant = variants; variant < variants + count && found <= room; variant++)
        variant->doubtful = variant->doubtful || stands_out(variant, &counts);
    free(counts.having);
    ARRAY_FREE(counts.common);
    return found <= room ? found : 0;
}

static bool same_events(const struct variant *a, const struct variant *b)
{
    return a->events.count == b->events.count &&
           memcmp(a->events.items, b->events.items, a->events.count * sizeof(symbol_id)) == 0;
}

// Faults are of many kinds. So where one rare variant, which lacks nothing, is most of what stands
// out, it is taken as a side variant that is seldom needed.
static void trust_side_variant(struct variant *variants, size_t count, double doubted, double all)
{
    // Boyer and Moore's vote, with weights: only the survivor can hold a majority.
    const struct variant *leader = NULL;
    double lead = 0, votes = 0;
    for (const struct variant *variant = variants; variant < variants + count; variant++) {
        if (!variant->doubtful)
            continue;
        lead += leader && same_events(variant, leader) ? variant->count : -variant->count;
        if (lead < 0) {
            leader = variant;
            lead = -lead;
        }
    }
    if (!leader || leader->lacks)
        return;
    for (const struct variant *variant = variants; variant < variants + count; variant++)
        votes += same_events(variant, leader) ? variant->count : 0;
    if (votes > doubted / 2 && votes >= SIDE_VARIANT_SEQUENCES && votes < SIDE_VARIANT_SHARE * all)
        for (struct variant *variant = variants; variant < variants + count; variant++)
            variant->doubtful &= !same_events(variant, leader);
}

void variants_screen(struct variant *variants, size_t count, symbol_id limit)
{
    double all = 0, doubted = 0, more = 0;
    for (size_t i = 0; i < count; i++)
        all += variants[i].count;
    if (all < FEWEST_SEQUENCES)
        return;
    while ((more = doubt_more(variants, count, limit, MOST_DOUBTED * all - doubted)) > 0)
        doubted += more;
    trust_side_variant(variants, count, doubted, all);
}
