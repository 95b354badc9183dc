// The files that a command's operands name, when they are logs.
#pragma once

#include "client/cli/cli.h"

// Zeroed, it is empty.
struct log_paths {
    ARRAY(char *) paths;
};

// Adds each operand, or if it is a folder the files in and under it, by name. Of those, it leaves
// out the hidden ones, and with a note the ones that are not text.
bool log_paths_add(struct log_paths *found, struct cli *cli, const char *const *operands,
                   size_t count);
void log_paths_free(struct log_paths *found);
bool path_is_folder(const char *path);
