// How many bits of surprise make an alert. The threshold sets itself from the scores of recent
// input, each taken before it was learned, so that no more than a budget of them lie above it.
#pragma once

#include "common/base/archive.h"

enum { SURPRISE_BINS = 128 }; // of half a bit each

// Zeroed, it has seen nothing.
struct surprise {
    double bins[SURPRISE_BINS];
    double allowance; // how many of the scores may lie above the threshold
    double excess;    // alerts of the present burst
};

// Nothing likelier than the budget is ever an alert, so scores well under that need no recording.
double surprise_threshold(const struct surprise *surprise, double budget);

// Raises the allowance by `alerts`: the budget times the amount of new input.
void surprise_allow(struct surprise *surprise, double alerts);
// For input that is taken as normal. A score past the threshold counts as the threshold, so that a
// few wild ones cannot lift it out of reach.
void surprise_record(struct surprise *surprise, double bits, double budget);
// A burst of alerts changes nothing. If they stay over the budget, the threshold creeps up.
void surprise_record_alert(struct surprise *surprise, double budget);

void surprise_merge(struct surprise *into, const struct surprise *from);
void surprise_save(const struct surprise *surprise, struct writer *writer);
void surprise_load(struct surprise *surprise, struct reader *reader);
