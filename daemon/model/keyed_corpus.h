// Reading a whole log, outside any stream, with each of its interleaved sequences kept apart.
#pragma once

#include "daemon/model/source/source.h"

// As `source_read`, for a keyed source. No silence ends a sequence here.
void keyed_corpus_read(const struct source_ops *ops, void *input, struct span text,
                       struct corpus *corpus);
