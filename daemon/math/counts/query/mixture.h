// The next symbol's distribution under either estimator, as a weighted sum of rows.
#pragma once

#include "daemon/math/counts/estimator.h"
#include "daemon/math/counts/tables.h"

// Gives each symbol of its column `scale` times its discounted value.
struct component {
    struct column column;
    struct discounts discounts;
    double scale;
    double mass; // in all
};

// Each component's symbols are among those of the component before it. It must not be copied or
// outlive a change of the counts.
struct mixture {
    unsigned size;
    struct component components[MAX_ORDER + 1];
    double base; // what each symbol of the first component, the end and the unknown get besides
    struct row spare;
};

// `ngram` after a context with these rows. Their digests are made if need be, and counted in
// `usage`. With NULL it changes nothing, and the mixture serves only `mixture_p`.
void mixture_of_path(struct mixture *mixture, const struct counts *counts, const struct path *path,
                     struct row_usage *usage);

static inline double component_weight(const struct component *component, uint64_t value)
{
    return component->scale * discounted(&component->discounts, value);
}

// The probability of a symbol, or of the unknown if there is a base and no row has the symbol.
static inline double mixture_p(const struct mixture *mixture, symbol_id id)
{
    double p = mixture->base;
    for (const struct component *component = mixture->components;
         component < mixture->components + mixture->size; component++) {
        uint64_t value = row_measure_of(component->column.row, component->column.measure, id);
        if (!value)
            break;
        p += component_weight(component, value);
    }
    return p;
}

// As `predict` of an estimator.
void mixture_predict(const struct mixture *mixture, struct counts *counts,
                     const struct query *query, struct ranking *ranking);
// As `draw` of an estimator. Takes a mixture with a component.
symbol_id mixture_draw(const struct mixture *mixture, struct counts *counts, bool may_end,
                       double temperature, struct rng *rng);
