// The journal's entries as lines of syslog.
#pragma once

#include "client/journal/journal_place.h"

// Appends entries until there are no more, or the text has `enough` bytes. A negative errno on
// failure.
int entries_read(struct journal_place *place, byte_array *text, size_t enough);
