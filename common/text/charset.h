// Refuses text in an encoding other than UTF-8, with the likely cause and the mend.
#pragma once

#include <stdint.h>

#include "common/base/span.h"
#include "common/base/status.h"

// Refuses UTF-16 and UTF-32, which may pass for UTF-8 full of NULs. `text` starts an input, on
// `line`. A stray byte alone is never refused.
bool charset_check_start(struct span text, uint32_t line, struct status *status);
// Refuses text on `line` that stops being UTF-8 where `fault` starts. Returns false.
bool charset_refuse(struct span fault, uint32_t line, struct status *status);
