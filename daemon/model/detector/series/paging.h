// Decides what a symptom adds to the incidents of its stream, and whether it wakes someone.
#pragma once

#include "daemon/model/detector/series/incidents.h"
#include "daemon/model/ingest.h"

// Sends the alert as it is, or as a low one, or holds it back as part of an incident. `reason` is a
// bit that stands for its detector. Returns the incident that the symptom now belongs to, or NULL.
struct incident *paging_report(struct ingest *ingest, const struct symptom *symptom,
                               uint32_t reason, struct alert alert);
