// Exact draws from a mixture raised to a power, by rejection, in time logarithmic in its rows.
#include <math.h>

#include "mixture.h"

enum { MAX_STRETCHES = 33 * (MAX_ORDER + 1) + 1, FIRST_HEAD = 8, TRIES_PER_HEAD = 2 };

// Stretches of 1, 1, 2, 4... entries, each as high as its first. Rows are sorted, so these cover
// a row with at most twice its mass.
struct envelope {
    const struct mixture *mixture;
    double power; // at most 1
    unsigned count;
    uint32_t skipped[MAX_ORDER + 1]; // the position of an end that may not be drawn
    struct stretch {
        unsigned level;
        uint32_t first, size; // no size: the end, when it has only the base
        double height, reach; // `reach` sums the areas up to here
    } stretches[MAX_STRETCHES];
};

static double raised(double weight, double power)
{
    return power == 1 ? weight : pow(weight, power);
}

// The first part takes the base along.
static double level_weight(const struct mixture *mixture, unsigned level, uint64_t count)
{
    return part_weight(&mixture->parts[level], count) + (level ? 0 : mixture->base);
}

static uint32_t position_of(const struct envelope *envelope, unsigned level, uint32_t rank)
{
    return rank + (rank >= envelope->skipped[level]);
}

static double height_at(const struct envelope *envelope, unsigned level, uint32_t rank)
{
    const struct mixture *mixture = envelope->mixture;
    uint64_t count = row_count(mixture->parts[level].row, position_of(envelope, level, rank));
    return raised(level_weight(mixture, level, count), envelope->power);
}

static void envelope_build(struct envelope *envelope, const struct mixture *mixture, double power)
{
    envelope->mixture = mixture;
    envelope->power = power;
    struct stretch *next = envelope->stretches;
    double reach = 0;
    for (unsigned level = mixture->size; level-- > 0;) {
        const struct row *row = mixture->parts[level].row;
        envelope->skipped[level] = mixture->can_end ? ROW_ABSENT : row_find(row, SYMBOL_END);
        uint32_t ranks = row->size - (envelope->skipped[level] != ROW_ABSENT);
        for (uint32_t first = 0, size; first < ranks; first += size) {
            size = MIN(MAX(first, 1), ranks - first);
            double height = height_at(envelope, level, first);
            reach += height * size;
            *next++ = (struct stretch){level, first, size, height, reach};
        }
    }
    if (mixture->can_end && row_find(mixture->parts[0].row, SYMBOL_END) == ROW_ABSENT)
        *next++ = (struct stretch){.reach = reach + raised(mixture->base, power)};
    envelope->count = (unsigned)(next - envelope->stretches);
}

// Draws in proportion to the sum of the parts' raised weights.
static symbol_id envelope_draw(const struct envelope *envelope, struct rng *rng)
{
    for (;;) {
        double target = rng_uniform(rng) * envelope->stretches[envelope->count - 1].reach;
        unsigned chosen = 0;
        for (unsigned i = 0; i + 1 < envelope->count; i++)
            chosen += envelope->stretches[i].reach <= target;
        const struct stretch *stretch = &envelope->stretches[chosen];
        if (!stretch->size)
            return SYMBOL_END;
        uint32_t rank = stretch->first + rng_below(rng, stretch->size);
        if (rng_uniform(rng) * stretch->height <= height_at(envelope, stretch->level, rank))
            return row_symbol(envelope->mixture->parts[stretch->level].row,
                              position_of(envelope, stretch->level, rank));
    }
}

// For powers up to 1, a raised sum is at most the sum of its raised terms.
static symbol_id draw_flattened(const struct envelope *envelope, struct rng *rng)
{
    const struct mixture *mixture = envelope->mixture;
    for (;;) {
        symbol_id id = envelope_draw(envelope, rng);
        if (envelope->power == 1 || mixture->size == 1)
            return id;
        double terms = 0;
        for (unsigned level = 0; level < mixture->size; level++) {
            uint64_t count = row_count_of(mixture->parts[level].row, id);
            terms +=
                count || !level ? pow(level_weight(mixture, level, count), envelope->power) : 0;
        }
        if (rng_uniform(rng) * terms <= pow(mixture_p(mixture, id), envelope->power))
            return id;
    }
}

// The likeliest outcomes, the likeliest first. The user frees `best`.
static struct ranking head_of(const struct mixture *mixture, struct counts *counts, size_t k)
{
    struct ranking head = {.k = k};
    mixture_predict(mixture, counts, &(struct query){0}, &head);
    ranking_offer(&head, SYMBOL_END, head.end);
    ranking_sort(&head);
    return head;
}

// With f the least probability of the head, p^power = p min(p, f)^(power - 1) + an excess that
// only the head has. The first term is a plain draw, thinned. SYMBOL_UNKNOWN if all tries fail.
static symbol_id try_sharpened(const struct envelope *envelope, struct ranking *head, double power,
                               struct rng *rng)
{
    const struct mixture *mixture = envelope->mixture;
    struct ranked *best = head->best.items;
    double top = best[0].p, least = best[head->best.count - 1].p;
    double barred = mixture->can_end || !mixture->base ? 0 : mixture_p(mixture, SYMBOL_END);
    double thinning = pow(least / top, power - 1), reach = thinning * (1 - mixture->base - barred);
    double plain = reach;
    ARRAY_EACH (item, head->best)
        item->p = reach += item->p * (pow(item->p / top, power - 1) - thinning);
    for (size_t tries = TRIES_PER_HEAD * head->k; tries; tries--) {
        double target = rng_uniform(rng) * reach;
        for (size_t i = 0; target >= plain && i < head->best.count; i++)
            if (target < best[i].p)
                return best[i].id;
        symbol_id id = envelope_draw(envelope, rng);
        if (rng_uniform(rng) < pow(mixture_p(mixture, id) / least, power - 1))
            return id;
    }
    return SYMBOL_UNKNOWN;
}

symbol_id mixture_draw(const struct mixture *mixture, struct counts *counts, double temperature,
                       struct rng *rng)
{
    struct envelope envelope;
    envelope_build(&envelope, mixture, 1 / MAX(temperature, 1));
    if (temperature >= 1)
        return draw_flattened(&envelope, rng);
    symbol_id id = SYMBOL_UNKNOWN;
    for (size_t k = temperature > 0 ? FIRST_HEAD : 1; id == SYMBOL_UNKNOWN; k *= 4) {
        struct ranking head = head_of(mixture, counts, k);
        id = temperature > 0 ? try_sharpened(&envelope, &head, 1 / temperature, rng)
                             : head.best.items[0].id;
        ARRAY_FREE(head.best);
    }
    return id;
}
