// The migration from storage format 1, which had no tags or names. Its order and its defaults are
// written out here, and never change.
#pragma once

#include "daemon/model/model.h"

// The result points into the reader's input and into `given`, whose bytes the caller frees.
struct settings format1_load_settings(struct reader *reader, struct writer *given);
void format1_load_parts(struct model *model, struct reader *reader);

// Format 1 logged a `create` as it came. This gives the settings that such a request left out the
// defaults of that time. `given` has an entry for each field.
void format1_fill_defaults(struct settings *settings, const bool *given);
