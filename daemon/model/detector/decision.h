// What the policy makes of a finding about a symbol or a sequence: whether it is shown, how
// severe it is, and whether it has become normal.
#pragma once

#include "daemon/model/detector/detector.h"
#include "daemon/model/detector/window.h"
#include "daemon/model/ingest.h"

// The policy's work on one batch.
struct review {
    struct ingest *ingest;
    struct policy *policy;
    struct recurrences *recurrences;
    struct sequence *sequence;
    struct window *window;
    const struct batch *batch;
    struct watch_options options;
    size_t at;              // the token under judgement
    struct context context; // what came before it
};

// Keeps the token's line in the window, for an alert.
void review_keep_line(const struct review *review);
enum decision review_decide(const struct review *review, const struct subject *subject,
                            const struct finding *finding);
