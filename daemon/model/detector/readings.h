// The policy for a model of numbers: a `value` alert when a column leaves its range.
#pragma once

#include "daemon/model/ingest.h"

// The model learns the batch whatever is found.
void readings_judge(struct ingest *ingest, struct sequence *sequence, const struct batch *batch);
