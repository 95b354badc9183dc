// An exported model: a magic string, the storage format's number, the model as a snapshot holds it,
// and the big-endian XXH3 of all that.
#pragma once

#include "daemon/model/model.h"

// Without `data`, it holds only the settings.
void export_write(const struct model *model, bool data, struct writer *writer);
// From any storage format so far. NULL on failure.
struct model *export_read(struct span bytes, struct status *status);
