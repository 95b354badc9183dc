// How many bits of surprise make an alert. The threshold sets itself from the scores of recent
// input, each taken before it was learned, so that no more than a budget of them lie above it.
#pragma once

#include "archive.h"

enum { SURPRISE_BINS = 128 }; // of half a bit each

// Zeroed, it has seen nothing.
struct surprise {
    double bins[SURPRISE_BINS];
    double allowance; // how many of the scores may lie above the threshold
};

// Nothing likelier than the budget is ever an alert, so such scores need not be passed in.
double surprise_floor(double budget);
double surprise_threshold(const struct surprise *surprise, double budget);

// Input earns its share of the budget.
void surprise_allow(struct surprise *surprise, double alerts);
// A score past the threshold is recorded as the threshold. Too many such scores raise it step by
// step, but a few wild ones cannot lift it out of reach.
void surprise_record(struct surprise *surprise, double bits, double budget);

void surprise_merge(struct surprise *into, const struct surprise *from);
void surprise_save(const struct surprise *surprise, struct writer *writer);
void surprise_load(struct surprise *surprise, struct reader *reader);
