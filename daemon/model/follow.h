// Keeps a sequence's filter and decoder up with its input.
#pragma once

#include "daemon/model/ingest.h"

// Follows a batch, if anyone may want the outcome, before the batch is learned. Unless `probs` is
// NULL, it gets the HMM's probability for each token.
void follow_batch(struct ingest *ingest, struct sequence *sequence, const struct batch *batch,
                  double *probs);
// Starts to follow the sequence, from its recent symbols, unless it is followed already.
void follow_begin(struct ingest *ingest, struct sequence *sequence);
// Settles the undecided states of a sequence that is cut off.
void follow_cut(struct ingest *ingest, struct sequence *sequence);
