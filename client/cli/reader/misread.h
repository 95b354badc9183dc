// Spots input that a tokenizer would turn into junk, because it needs an option that was not given.
#pragma once

#include "common/base/choices.h"
#include "common/base/span.h"
#include "common/base/status.h"

// Looks at the start of a file. `chosen` if the user named the tokenizer, and so may mean it.
bool misread_check(struct span text, bool ended, enum tokens tokens, bool chosen, const char *file,
                   struct status *status);
