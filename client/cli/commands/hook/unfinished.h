// Follows the syntax of the Bourne shells just far enough to tell where a command ends.
#pragma once

#include "common/base/span.h"

// What is still open. Zeroed, it is before a command.
struct unfinished {
    char quote;            // ' or "; $ within $'...'; otherwise 0
    int depth;             // of compound commands
    bool continued;        // the last line ended in a backslash, a pipe or &&
    struct span delimiter; // of a here-document, within a line that was read
};

// Reads one more line, and returns whether the command needs another.
bool unfinished_after(struct unfinished *state, struct span line);
// Removes each line end that a backslash escapes, with that backslash, as the shell does. Returns
// the new size.
size_t continuations_join(char *text, size_t size);
