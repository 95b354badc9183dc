// Follows a file by its name, as `tail -F` does, through the two ways of rotating it: renaming it,
// and copying and then truncating it.
#pragma once

#include "client/cli/reader/input_file.h"

enum { ROTATION_MARK_BYTES = 128 };

// Zeroed, it is at the start of a file.
struct rotation {
    char mark[ROTATION_MARK_BYTES]; // the last bytes read, by which the contents are known again
    size_t mark_size;
    bool in_copy;        // the rest of a truncated file is being read from its copy
    int64_t replaced_at; // when another file with text was first seen at the name; or 0
};

enum followed {
    FOLLOWED_GREW,     // there is more to read
    FOLLOWED_IDLE,     // there is not, for now
    FOLLOWED_REPLACED, // there never will be: open the name again
};

// Call these before and after each read. The first may move `input` to a copy of its file.
enum followed rotation_check(struct rotation *rotation, struct input_file *input);
void rotation_mark(struct rotation *rotation, const struct input_file *input);

// Whether `path` is named as an older part of `current` would be: app.log.1, app.log-20270102.
bool rotation_names_older(const char *path, const char *current);
