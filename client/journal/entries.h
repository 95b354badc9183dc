// Reading the systemd journal as lines of text. Failures are negative errno values, as in
// sd-journal.
#pragma once

#include <systemd/sd-journal.h>

#include "common/base/mem.h"

// Afterwards the next entry is the one after `cursor`, or the oldest after it that is left.
int entries_seek_after(sd_journal *journal, const char *cursor);
// Afterwards `count` entries are left, or all that there are.
int entries_seek_last(sd_journal *journal, uint64_t count);
// Appends entries in syslog's form until there are no more, or `text` has `enough` bytes.
int entries_read(sd_journal *journal, byte_array *text, size_t enough);
