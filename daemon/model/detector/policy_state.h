// What the policy holds for the whole model.
#pragma once

#include "daemon/math/anomaly/recurrence.h"
#include "daemon/model/detector/detectors.h"

enum { WARM_UP_LINES = 1000 };

struct policy {
    void *detectors[DETECTOR_COUNT]; // the state of each of `detector_kinds`
    uint64_t lines;                  // seen so far, up to WARM_UP_LINES
    struct recurrences *recurrences;
    struct recurrences *unsaved; // for input that is not learned
    struct series_table *profiles;
    struct metrics *metrics;
};

static inline struct recurrences *policy_recurrences(const struct policy *policy, bool learn)
{
    return learn ? policy->recurrences : policy->unsaved;
}
