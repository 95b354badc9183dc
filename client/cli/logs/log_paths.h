// The files that a command's operands name, when they are logs.
#pragma once

#include "client/cli/cli.h"

// Zeroed, it is empty.
struct log_paths {
    ARRAY(char *) paths;
    bool may_grow; // set it if a folder without logs is no fault
};

// Adds each operand, or if it is a folder the files in and under it, by name. Of those, it leaves
// out the hidden ones, and with a note the ones that are not text.
bool log_paths_add(struct log_paths *found, struct cli *cli, const char *const *operands,
                   size_t count);
void log_paths_add_one(struct log_paths *found, const char *path);
void log_paths_free(struct log_paths *found);

// Adds all the files in and under a folder that are not hidden. It goes on after a fault.
bool log_paths_add_all(struct log_paths *files, const char *folder, struct status *status);
bool path_is_folder(const char *path);

enum file_kind { FILE_TEXT, FILE_COMPRESSED, FILE_BINARY };
bool path_find_kind(const char *path, const char *encoding, enum file_kind *kind,
                    struct status *status);
