// A log line as its reader would see it.
#pragma once

#include "mem.h"

// The line without colour codes and byte-order marks, in NFC, with a digit for each stray byte so
// that the word around it is masked. Mostly binary data gives "<binary>". The result is `line`
// itself, or is kept in `storage`.
struct span line_clean(struct span line, byte_array *storage);
