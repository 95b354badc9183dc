// An event that may yet get more lines.
#pragma once

#include "common/base/archive.h"
#include "common/logs/trace.h"
#include "common/logs/wrapper.h"

// A line of the log, with its parts. Reuse it from line to line; zeroed, it is ready.
struct line {
    struct span raw, clean;
    struct span content; // the first line within the wrapper, clean; or else `clean`
    struct span more;    // any other lines within the wrapper
    bool wrapped;
    struct wrapper wrapper;
    uint64_t writer; // a hash of who wrote it; 0 without a wrapper that says
    byte_array storage[3];
};

void line_read(struct line *line, struct span raw);
void line_free(struct line *line);

struct draft {
    byte_array text, rest, exception;
    size_t first_size;  // of its first line in `text`
    byte_array clean;   // that line, if it is not clean as it stands
    byte_array content; // what its wrapper holds
    byte_array names;   // those in `wrapper`
    struct wrapper wrapper;
    uint64_t writer;
    uint32_t line, lines;
    enum trace trace;
    bool cleaned, wrapped;
    bool partial;  // its last line goes on in the writer's next
    bool complete; // the writer's next event has begun
    bool released; // it has been given out
};

void draft_free(struct draft *draft);
// Starts it afresh.
void draft_begin(struct draft *draft, const struct line *line, uint32_t number);
// Takes a line of the same writer, unless that begins another event.
bool draft_extend(struct draft *draft, const struct line *line);
struct span draft_head(const struct draft *draft);

size_t draft_bytes(const struct draft *draft);
void draft_save(const struct draft *draft, struct writer *writer);
// Into a zeroed draft, from a section of the splitter with this version.
void draft_load(struct draft *draft, struct reader *reader, unsigned version);
