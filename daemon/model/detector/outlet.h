// Where alerts leave the policy.
#pragma once

#include "daemon/model/ingest.h"

// Whether events with this text raise no alert. The policy asks before it shows one.
bool outlet_mutes(const struct ingest *ingest, struct span text);
// Every alert that is shown passes through here. Gives it its number, which is returned.
uint64_t outlet_send(struct ingest *ingest, struct alert alert);
// Says what in some history was not learned.
void outlet_set_aside(struct ingest *ingest, struct span summary);
