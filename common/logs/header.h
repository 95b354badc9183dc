// Where a line's message starts, and what comes before it. The rules go by the look of each field
// (a time, a level, a bracket, a tag), so they need no list of formats.
#pragma once

#include "common/logs/keywords.h"
#include "common/logs/skeleton.h"

// Its ranges are empty where the line has no such part.
struct header {
    struct range host, program, process, level_field;
    uint16_t message;
    uint16_t columns;        // where the program's own text starts, after its tag or level
    enum level level;        // of a field that is no part of the message
    enum level stated_level; // that, or the one with which the message starts
    bool guessed;            // the host and program may be words of the message
};

// These take a skeleton's text, or a part of it.
struct header header_parse(struct span text);
// For text that is all message, and whose level came from elsewhere.
struct header header_of_message(struct span text, enum level level);
// The first field from `at` on: what lies between spaces or bars, with brackets and quotes kept
// whole.
struct range header_next_field(struct span text, size_t at);
bool header_is_time(struct span field);
