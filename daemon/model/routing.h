// Sends each event of a keyed source through the pipeline in its own sequence, and ends those.
#pragma once

#include "daemon/model/ingest.h"

enum closing {
    CLOSE_CUT,       // without an ending, which is no anomaly
    CLOSE_BY_LOG,    // the log itself ended it, by a line or by silence
    CLOSE_BY_CLIENT, // the client ended its input
};

void route_event(struct ingest *ingest, struct token token, struct event *event);
// Closes the sequences whose last event was no later than `time`.
void route_close_until(struct ingest *ingest, int64_t time, enum closing closing);
