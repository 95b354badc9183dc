// Asks the detectors of series about a keyed stream, as its events come and as its clock runs.
#pragma once

#include "daemon/model/ingest.h"

// For an event that has its times. It comes before the event's symbol is judged.
void checks_take_event(struct ingest *ingest, const struct event *event, struct token token);
// Runs the checks that are due when the stream's clock reads `time`.
void checks_tick(struct ingest *ingest, int64_t time);
// Nobody was listening from the last event until then, so that time does not count.
void checks_skip(struct ingest *ingest, int64_t time);
