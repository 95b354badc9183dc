// The way of a batch through a model: followed by the HMM, scored, judged, learned and reported.
#pragma once

#include "daemon/model/ingest.h"

// The most symbols that the next batch may have.
size_t pipeline_batch_limit(const struct ingest *ingest);
// For any sequence of the stream. No end may close an empty sequence.
void pipeline_batch(struct ingest *ingest, struct sequence *sequence, const struct batch *batch);
// Leaves a sequence without an ending, and clears it.
void pipeline_cut(struct ingest *ingest, struct sequence *sequence);
