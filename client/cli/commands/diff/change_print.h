// Changes, as paragraphs for a person or rows for a program.
#pragma once

#include "client/cli/commands/diff/changes.h"

// Prints the first `limit`.
void changes_print(struct output *out, const struct comparison *comparison,
                   const change_array *changes, size_t limit);
