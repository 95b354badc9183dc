// The date that stands before a time of day.
#pragma once

#include "common/logs/stamp.h"

// Adds any date that ends at `stamp->from`, and moves that back to its start.
void date_read(struct span text, struct stamp *stamp);
// False, with the stamp unchanged, if there is no such date.
bool date_set(struct stamp *stamp, enum stamp_kind kind, size_t from, struct stamp_date date);
