// Spots input with one symbol on each line, from which `symbols` would learn nothing of order.
#pragma once

#include "common/base/span.h"
#include "common/base/status.h"

enum column_verdict { COLUMN_NO, COLUMN_PERHAPS, COLUMN_YES };

// `ended` if that is all the text; `idle` if no more has come for a while.
enum column_verdict column_judge(struct span text, bool ended, bool idle);
// Always false.
bool column_refuse(const char *file, struct status *status);
