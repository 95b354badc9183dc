// The part of `predict` that `observe` shares.
#pragma once

#include "daemon/engine/task.h"
#include "daemon/model/predictor/predictor.h"

// Adds to the reply the top `k` for what follows on a stream.
void predict_stream(struct task *task, const struct stream *stream,
                    const struct predictor *predictor, size_t k);
