// The policy of a model that watches. It asks the detectors about the input, and decides which of
// their findings become alerts and which input is learned.
#pragma once

#include "daemon/model/ingest.h"

// Takes a batch in place of `model_learn`, which it calls itself, now or later, and only if
// `ingest->learn`. The sequence has not yet moved past the batch.
void policy_batch(struct ingest *ingest, struct sequence *sequence, const struct batch *batch);
// The sequence, which has a window, is cut off: that is no anomaly. It is cleared afterwards.
void policy_cut(struct ingest *ingest, struct sequence *sequence);
// The stream's sequences have all been closed, so any history that it brought is whole.
void policy_close(struct ingest *ingest);
