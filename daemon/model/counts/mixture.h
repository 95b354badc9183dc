// The next symbol's distribution under either estimator, as a weighted sum of sorted rows.
#pragma once

#include "counts/estimator.h"
#include "counts/tables.h"

// Gives each symbol of its row `scale` times its discounted count.
struct part {
    const struct row *row;
    double scale;
    struct discounts discounts;
};

// Each part's symbols are among those of the part before it. It must not be copied or outlive a
// change of the counts.
struct mixture {
    unsigned size;
    struct part parts[MAX_ORDER + 1];
    double base;  // what each symbol of the first part, the end and the unknown get besides
    bool can_end; // if not, SYMBOL_END in a row stands for nothing
    struct row spare;
};

// `ngram` after a context with these rows.
void mixture_of_path(struct mixture *mixture, const struct counts *counts, const struct path *path);

static inline double part_weight(const struct part *part, uint64_t count)
{
    return part->scale * discounted(&part->discounts, count);
}

// The probability of a symbol, or of the unknown if there is a base and no row has the symbol.
static inline double mixture_p(const struct mixture *mixture, symbol_id id)
{
    double p = mixture->base;
    for (const struct part *part = mixture->parts; part < mixture->parts + mixture->size; part++) {
        uint32_t at = row_find(part->row, id);
        if (at == ROW_ABSENT)
            break;
        p += part_weight(part, row_count(part->row, at));
    }
    return p;
}

static inline double mixture_end(const struct mixture *mixture)
{
    return mixture->can_end ? mixture_p(mixture, SYMBOL_END) : 0;
}

// As `predict` and `draw` of an estimator.
void mixture_predict(const struct mixture *mixture, struct counts *counts,
                     const struct query *query, struct ranking *ranking);
symbol_id mixture_draw(const struct mixture *mixture, struct counts *counts, double temperature,
                       struct rng *rng);
