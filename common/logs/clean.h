// A log line as its reader would see it.
#pragma once

#include "common/base/mem.h"

// These give `line` itself, or keep the result in `storage`.
struct span line_without_colours(struct span line, byte_array *storage);
// Also in NFC, without byte-order marks, with a space for each control character, and with a digit
// for each stray byte, so that the word around it is masked. Mostly binary data gives "<binary>".
struct span line_clean(struct span line, byte_array *storage);
