// Turns a finding into an alert for the sink.
#pragma once

#include "daemon/model/detector/detector.h"
#include "daemon/model/ingest.h"

// Completes an alert that has its `line`, `text` and `repeats`, and hands it over.
void alert_raise(struct ingest *ingest, const struct subject *subject,
                 const struct finding *finding, struct alert alert);
