// The part of `predict` that `observe` shares.
#pragma once

#include "daemon/engine/core.h"
#include "daemon/engine/state/stream.h"

// Adds to the reply the top `k` for what follows on a stream.
void predict_stream(struct task *task, const struct stream *stream, enum using using, size_t k);
