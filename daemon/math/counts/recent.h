// A recency as the distribution that predictions mix in.
#pragma once

#include "daemon/math/counts/recency.h"

enum { RECENCY_SYMBOLS = 360, RECENT_SLOTS = 1024 };
// Weights are in these units. Those of a full recency add up to a little over the second.
enum { WEIGHT_SCALE = 1 << 22, FULL_WEIGHT = 2 * WEIGHT_SCALE };

// Distinct symbols with their weights, and a hash index of them.
struct recent {
    uint32_t count, total;
    symbol_id ids[RECENCY_SYMBOLS];
    uint32_t weights[RECENCY_SYMBOLS];
    uint16_t slots[RECENT_SLOTS]; // positions plus one
};

struct completions;

// Keeps only the symbols among `completions`, unless that is NULL, but totals the weight of all.
void recent_gather(struct recent *recent, const struct recency *recency,
                   const struct completions *completions);
uint32_t recent_weight(const struct recent *recent, symbol_id id);
