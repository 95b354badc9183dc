// Rebuilding a damaged state folder from what can still be read.
#pragma once

#include <limits.h>

#include "daemon/engine/engine.h"

struct salvage {
    struct salvaged read;
    uint64_t lost_bytes;      // unreadable, or missing from a file's end
    char originals[PATH_MAX]; // the folder that now holds the old files, unchanged
};

// Fills a new engine with every whole model and request, and makes that the folder's state.
bool folder_salvage(const char *path, struct engine *engine, struct salvage *salvage,
                    struct status *status);
