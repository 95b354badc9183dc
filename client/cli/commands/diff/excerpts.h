// The events that a row may show, each with the lines around it. Logs are read once, so these are
// copied as they pass.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

enum { CONTEXT_LINES = 2 };

struct numbered_text {
    uint64_t line; // where it starts; 0 if there is none
    byte_array text;
};

struct excerpt {
    const char *file;
    struct numbered_text event;
    struct numbered_text before[CONTEXT_LINES], after[CONTEXT_LINES]; // the nearest first
};

// Zeroed, it is empty.
struct excerpts {
    ARRAY(struct excerpt *) kept;
    const char *file;
    uint64_t line;    // of the event at hand
    struct span text; // likewise
    // The first lines of the latest events, and the excerpts made of them, if any: a ring.
    struct numbered_text recent[CONTEXT_LINES + 1];
    struct excerpt *recent_kept[CONTEXT_LINES + 1];
    uint64_t count; // of events in this file
};

// `file` must outlive the excerpts.
void excerpts_begin_file(struct excerpts *excerpts, const char *file);
// Call this for each event. `text` must last until the next.
void excerpts_pass(struct excerpts *excerpts, uint64_t line, struct span text);
// Keeps the event at hand, until `excerpts_free`.
const struct excerpt *excerpts_keep(struct excerpts *excerpts);
void excerpts_free(struct excerpts *excerpts);
