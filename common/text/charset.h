// Text as files hold it: its encoding, its byte-order mark and its line ends.
#pragma once

#include <stdint.h>

#include "common/base/span.h"
#include "common/base/status.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

// The text after any byte-order mark.
struct span text_skip_mark(struct span text);
// Line ends in `text`: LF, CRLF or CR. `before` is the byte that came before it, or 0.
uint64_t text_count_lines(struct span text, char before);

// Refuses UTF-16 and UTF-32, which may pass for UTF-8 full of NULs. `text` starts an input, on
// `line`. A stray byte alone is never refused.
bool charset_check_start(struct span text, uint32_t line, struct status *status);
// Refuses text on `line` that stops being UTF-8 where `fault` starts. Returns false.
bool charset_refuse(struct span fault, uint32_t line, struct status *status);
