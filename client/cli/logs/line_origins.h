// Which file and line each line of a merged log came from. An alert may be about a line of long
// ago, so this is kept for all of them: in about three bytes for each change of file.
#pragma once

#include "common/base/archive.h"

struct line_origin {
    size_t file;
    uint64_t line; // from 1
};

struct origin_block {
    uint64_t first; // merged line
    struct writer runs;
};

// Zeroed, it is empty.
struct line_origins {
    ARRAY(struct origin_block) blocks;
    ARRAY(uint64_t) ends;     // for each file, the line after its last run in the last block
    struct line_origin start; // of the run that is in no block yet
    uint64_t length;          // of that run
    uint64_t count;           // of merged lines
};

// The next `count` merged lines are those from `origin` on.
void line_origins_add(struct line_origins *origins, struct line_origin origin, uint64_t count);
// False if there is no such line, or it is so old that it was dropped to bound the memory.
bool line_origins_find(const struct line_origins *origins, uint64_t line,
                       struct line_origin *origin);
// Leaves it empty.
void line_origins_free(struct line_origins *origins);
