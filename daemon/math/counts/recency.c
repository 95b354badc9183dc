#include "daemon/math/counts/recent.h"
#include "daemon/math/counts/spelling/prefixes.h"

// A symbol's weight is inverse to its age plus HALF_AGE. Phrases recur as words do, so it is far
// greater if the symbol came after the one that is now the latest.
enum { HALF_AGE = 50, FOLLOWER_BOOST = 30 };

// A ring, which grows as it first fills.
struct recency {
    symbol_id *ids;
    uint16_t count, capacity, oldest;
};

struct recency *recency_new(void)
{
    return NEW(struct recency);
}

void recency_free(struct recency *recency)
{
    if (recency)
        free(recency->ids);
    free(recency);
}

static void push(struct recency *recency, symbol_id id)
{
    if (recency->count == RECENCY_SYMBOLS) {
        recency->ids[recency->oldest++] = id;
        recency->oldest = recency->oldest == RECENCY_SYMBOLS ? 0 : recency->oldest;
        return;
    }
    if (recency->count == recency->capacity) {
        recency->capacity = (uint16_t)MIN(2 * recency->capacity + 6, RECENCY_SYMBOLS);
        recency->ids = mem_resize(recency->ids, recency->capacity, sizeof id);
    }
    recency->ids[recency->count++] = id;
}

void recency_push(struct recency *recency, const symbol_id *ids, size_t count)
{
    size_t first = count;
    for (size_t kept = 0; first && kept < RECENCY_SYMBOLS;)
        kept += ids[--first] < SYMBOL_MISSING;
    for (size_t i = first; i < count; i++)
        if (ids[i] < SYMBOL_MISSING)
            push(recency, ids[i]);
}

// Counts from the oldest.
static symbol_id symbol_at(const struct recency *recency, unsigned at)
{
    at += recency->oldest;
    return recency->ids[at < RECENCY_SYMBOLS ? at : at - RECENCY_SYMBOLS];
}

void recency_prune(struct recency *recency, struct symbol_map map)
{
    struct recency kept = {0};
    for (unsigned at = 0; at < recency->count; at++)
        if (symbol_mapped(map, symbol_at(recency, at)) != SYMBOL_UNKNOWN)
            push(&kept, symbol_at(recency, at));
    if (recency->ids)
        explicit_bzero(recency->ids, recency->count * sizeof *recency->ids);
    free(recency->ids);
    *recency = kept;
}

size_t recency_bytes(const struct recency *recency)
{
    return sizeof *recency + recency->capacity * sizeof *recency->ids;
}

void recency_save(const struct recency *recency, struct writer *writer)
{
    write_uint(writer, recency->count);
    for (unsigned at = 0; at < recency->count; at++)
        write_uint(writer, symbol_at(recency, at));
}

struct recency *recency_load(struct reader *reader, uint32_t symbol_limit)
{
    struct recency *recency = recency_new();
    for (uint32_t left = read_below(reader, RECENCY_SYMBOLS + 1); left && !reader->failed; left--)
        push(recency, read_below(reader, symbol_limit));
    return recency;
}

// The slot that names `id`, or the empty one where it belongs.
static inline unsigned slot_of(const struct recent *recent, symbol_id id)
{
    unsigned at = id * 0x9e3779b1U / (UINT32_MAX / RECENT_SLOTS + 1);
    while (recent->slots[at] && recent->ids[recent->slots[at] - 1] != id)
        at = (at + 1) % RECENT_SLOTS;
    return at;
}

static inline void recent_add(struct recent *recent, symbol_id id, uint32_t weight)
{
    uint16_t *slot = &recent->slots[slot_of(recent, id)];
    if (!*slot) {
        recent->ids[recent->count] = id;
        recent->weights[recent->count] = 0;
        *slot = (uint16_t)++recent->count;
    }
    recent->weights[*slot - 1] += weight;
}

// Writes the symbols and their weights, oldest first, and returns the total. `ids` has one more
// place, before its start. The loop is plain enough to be vectorised.
static uint32_t weigh(const struct recency *recency, symbol_id *ids, uint32_t *weights)
{
    int count = recency->count, older = count - recency->oldest;
    ids[-1] = SYMBOL_UNKNOWN;
    memcpy(ids, recency->ids + recency->oldest, (size_t)older * sizeof *ids);
    memcpy(ids + older, recency->ids, recency->oldest * sizeof *ids);
    symbol_id latest = ids[count - 1];
    uint32_t total = 0;
    for (int at = 0; at < count; at++) {
        int scale = ids[at - 1] == latest ? WEIGHT_SCALE * FOLLOWER_BOOST : WEIGHT_SCALE;
        total += weights[at] = (uint32_t)(int)((float)scale / (float)(HALF_AGE + count - 1 - at));
    }
    return total;
}

void recent_gather(struct recent *recent, const struct recency *recency,
                   const struct completions *completions)
{
    symbol_id padded[RECENCY_SYMBOLS + 1], *ids = padded + 1;
    uint32_t weights[RECENCY_SYMBOLS];
    recent->count = 0;
    recent->total = recency->count ? weigh(recency, ids, weights) : 0;
    memset(recent->slots, 0, sizeof recent->slots);
    for (unsigned at = recency->count; at-- > 0;)
        if (!completions || completions_include(completions, ids[at]))
            recent_add(recent, ids[at], weights[at]);
}

uint32_t recent_weight(const struct recent *recent, symbol_id id)
{
    uint16_t slot = recent->slots[slot_of(recent, id)];
    return slot ? recent->weights[slot - 1] : 0;
}
