// The policy for series: which findings are shown, when they are resolved, and which are learned.
#pragma once

#include "daemon/model/detector/series/monitor.h"
#include "daemon/model/ingest.h"

// One judgement of a track, at `monitor->now`.
struct check {
    struct ingest *ingest;
    struct monitor *monitor;
    struct track *track;
    struct profile *profile;
    struct span template; // of the event, if there is one
    bool in_break;        // the log's clock has jumped, which is no silence
    size_t detector;
};

// Takes each finding, and each judgement that finds none while a condition is open. It may bring
// `finding->due` forward.
void conditions_update(const struct check *check, struct series_finding *finding);
