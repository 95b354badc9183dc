// How much each of a model's latest lines has been used: of late, and in one place.
#pragma once

#include "daemon/model/model.h"

struct line_usage {
    symbol_id id;
    float weight;       // of its uses, each the less the older it is
    float due;          // the same, but more for those that came soon after the context's lines
    float placed, here; // of those whose place is known, and of those in this place
};

// Zeroed, it is empty.
struct usage_table {
    ARRAY(struct line_usage) lines; // the latest first
    uint32_t *positions;            // by symbol: its index in `lines` plus one, or 0
    double placed, here;            // over all lines
    double repeat_rate;             // the share of late uses whose line was used more than once
};

void usage_gather(struct usage_table *table, const struct model *model,
                  const struct context *context, uint32_t place);
// A line that it lacks is added, with no weight.
struct line_usage *usage_of(struct usage_table *table, symbol_id id);
// How well the line suits the place: from near 0 if it was used only elsewhere, to about 1.
double usage_fit(const struct usage_table *table, const struct line_usage *line);
void usage_free(struct usage_table *table);
