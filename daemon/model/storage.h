// The stored form of a model: its settings, its vocabulary, and a tagged section for each part.
#pragma once

#include "daemon/model/model.h"

// The settings and, with `data`, what it has learned; never its streams.
void model_save(const struct model *model, bool data, struct writer *writer);
// From any storage format. NULL if the reader failed.
struct model *model_load(struct reader *reader);
