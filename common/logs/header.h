// Where a line's message starts, and what comes before it. The rules go by the look of each field
// (a time, a level, a bracket, a tag), so they need no list of formats.
#pragma once

#include "common/logs/keywords.h"
#include "common/logs/skeleton.h"

struct header {
    struct range host, program; // empty if the line has none
    uint16_t message;
    enum level level;
};

// `text` is a skeleton's.
struct header header_parse(struct span text);
