// Notices the logs that appear in folders. A file that was only renamed is not new, and nor is a
// compressed one, since rotation makes both of lines that have been read.
#pragma once

#include "client/cli/logs/log_paths.h"
#include "common/base/vocab.h"

// Set `out`, `encoding` and `folders`, and zero the rest.
struct folder_watch {
    struct output *out; // for notes
    const char *encoding;
    struct log_paths folders;
    struct vocab *seen; // the files that had text at the last look
};

// Adds those that are new since the last look; at the first, all.
void folder_watch_look(struct folder_watch *watch, struct log_paths *found);
bool folder_watch_covers(const struct folder_watch *watch, const char *path);
void folder_watch_free(struct folder_watch *watch);
