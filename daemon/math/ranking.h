// The k likeliest symbols among those offered.
#pragma once

#include "common/base/symbol.h"

struct ranked {
    symbol_id id;
    double p;
};

// Set `k` and zero the rest. The user frees `best`.
struct ranking {
    size_t k;
    ARRAY(struct ranked) best; // a heap with the least on top, until `ranking_sort`
    double end, unknown;       // the mass that is on no symbol
    bool sorted;
};

// What an offer must exceed to get in; never under 0.
double ranking_floor(const struct ranking *ranking);
// Each symbol is offered at most once.
void ranking_offer(struct ranking *ranking, symbol_id id, double p);
// Puts the likeliest first. No offer may follow.
void ranking_sort(struct ranking *ranking);
// Sorts both, and fills the ranking up with those of `more` that it lacks, after its own.
void ranking_append(struct ranking *ranking, struct ranking *more);
