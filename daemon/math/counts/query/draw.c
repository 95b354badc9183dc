// Exact draws from a mixture raised to a power. Each try is exact if it succeeds, and takes time
// logarithmic in the rows. Should many fail, all outcomes are weighed.
#include <math.h>

#include "daemon/math/counts/query/mixture.h"

enum { HEAD = 8, SPARE_TRIES = 16 };

// The outcomes are the symbols of the first component, and the end. A try that fails gives
// SYMBOL_UNKNOWN.
struct draw {
    const struct mixture *mixture;
    const struct row *symbols;
    bool may_end;
    double power;
    struct rng *rng;

    // For a power above 1: the likeliest outcomes, with running sums in place of their
    // probabilities. The first starts from `thinning`.
    struct ranking head;
    double top, least, thinning;
};

// The end may be in the row too, and must not count twice.
static symbol_id outcome_at(const struct draw *draw, uint32_t at)
{
    if (at == draw->symbols->size)
        return SYMBOL_END;
    symbol_id id = row_symbol(draw->symbols, at);
    return id == SYMBOL_END ? SYMBOL_UNKNOWN : id;
}

static double outcome_p(const struct draw *draw, symbol_id id)
{
    bool barred = id == SYMBOL_UNKNOWN || (id == SYMBOL_END && !draw->may_end);
    return barred ? 0 : mixture_p(draw->mixture, id);
}

// Draws by the values less the least discount, and then makes up for the greater discounts.
static symbol_id draw_from_component(const struct component *component, struct rng *rng)
{
    const struct column *column = &component->column;
    const double *of = component->discounts.of;
    double offset = MIN(of[1], MIN(of[2], of[3]));
    double reach = (double)column_total(column) - offset * column->row->size;
    for (;;) {
        uint32_t at = column_locate(column, offset, rng_uniform(rng) * reach);
        uint64_t value = row_measure(column->row, column->measure, at);
        if (rng_uniform(rng) * ((double)value - offset) < discounted(&component->discounts, value))
            return row_symbol(column->row, at);
    }
}

// Succeeds with each outcome's own probability.
static symbol_id try_plain(const struct draw *draw)
{
    const struct mixture *mixture = draw->mixture;
    double target = rng_uniform(draw->rng);
    for (unsigned level = mixture->size; level-- > 0;) {
        if (target < mixture->components[level].mass)
            return draw_from_component(&mixture->components[level], draw->rng);
        target -= mixture->components[level].mass;
    }
    // One of the shares of the base is the unknown's: the end's own place in the row, or the last.
    double at = mixture->base > 0 ? target / mixture->base : INFINITY;
    return at < draw->symbols->size + 1 ? outcome_at(draw, (uint32_t)at) : SYMBOL_UNKNOWN;
}

// Below 1, the power of n p lies under its tangent at 1, which mixes a uniform and a plain draw.
static symbol_id try_flattened(const struct draw *draw)
{
    uint32_t outcomes = draw->symbols->size + 1;
    symbol_id id = rng_uniform(draw->rng) < draw->power
                       ? try_plain(draw)
                       : outcome_at(draw, rng_below(draw->rng, outcomes));
    double x = outcome_p(draw, id) * outcomes, tangent = 1 - draw->power + draw->power * x;
    return x > 0 && rng_uniform(draw->rng) * tangent < pow(x, draw->power) ? id : SYMBOL_UNKNOWN;
}

// Above 1, with f the least probability in the head, p^power = p min(p, f)^(power - 1) + an excess
// that only the head has. The first term is a plain draw, thinned.
static symbol_id try_sharpened(const struct draw *draw)
{
    const struct ranked *best = draw->head.best.items;
    double target = rng_uniform(draw->rng) * best[draw->head.best.count - 1].p;
    for (size_t i = 0; target >= draw->thinning && i < draw->head.best.count; i++)
        if (target < best[i].p)
            return best[i].id;
    symbol_id id = try_plain(draw);
    double kept = pow(outcome_p(draw, id) / draw->least, draw->power - 1);
    return rng_uniform(draw->rng) < kept ? id : SYMBOL_UNKNOWN;
}

static void find_head(struct draw *draw, struct counts *counts, size_t k)
{
    struct ranking *head = &draw->head;
    head->k = k;
    mixture_predict(draw->mixture, counts, &(struct query){0}, head);
    ranking_offer(head, SYMBOL_END, outcome_p(draw, SYMBOL_END));
    ranking_sort(head);
    draw->top = head->best.items[0].p;
    draw->least = head->best.items[head->best.count - 1].p;
    // With room to spare, the head is all that there is.
    double reach = draw->thinning =
        head->best.count < k ? 0 : pow(draw->least / draw->top, draw->power - 1);
    ARRAY_EACH (item, head->best)
        item->p = reach += item->p * (pow(item->p / draw->top, draw->power - 1) - draw->thinning);
}

static symbol_id weigh_all(const struct draw *draw)
{
    symbol_id chosen = SYMBOL_END;
    double sum = 0;
    for (uint32_t at = 0; at <= draw->symbols->size; at++) {
        symbol_id id = outcome_at(draw, at);
        double p = outcome_p(draw, id),
               weight = p > 0 ? pow(MIN(p / draw->top, 1), draw->power) : 0;
        sum += weight;
        chosen = rng_uniform(draw->rng) * sum < weight ? id : chosen;
    }
    return chosen;
}

static symbol_id draw_by(symbol_id (*try_once)(const struct draw *), const struct draw *draw)
{
    for (uint32_t tries = draw->symbols->size / 2 + SPARE_TRIES; tries; tries--) {
        symbol_id id = try_once(draw);
        if (id != SYMBOL_UNKNOWN && (id != SYMBOL_END || draw->may_end))
            return id;
    }
    return weigh_all(draw);
}

symbol_id mixture_draw(const struct mixture *mixture, struct counts *counts, bool may_end,
                       double temperature, struct rng *rng)
{
    double power = temperature > 0 ? 1 / temperature : INFINITY;
    struct draw draw = {mixture, mixture->components[0].column.row, may_end, power, rng, .top = 1};
    if (power <= 1)
        return draw_by(power == 1 ? try_plain : try_flattened, &draw);
    find_head(&draw, counts, isinf(power) ? 1 : HEAD);
    symbol_id id = isinf(power) ? draw.head.best.items[0].id : draw_by(try_sharpened, &draw);
    ARRAY_FREE(draw.head.best);
    return id;
}
