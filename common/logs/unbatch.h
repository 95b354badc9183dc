// Cuts a JSON line of many records, in a plain array or as CloudTrail, Azure and OTLP write them,
// into a line for each. A record keeps what the objects around it have said so far. The line may be
// of any length.
#pragma once

#include "common/base/archive.h"

enum { DEEPEST_BATCH = 8 };

// Zeroed, it is ready for a line.
struct unbatcher {
    bool in_string, escaped;
    uint32_t depth;
    uint8_t kinds[DEEPEST_BATCH];   // of the brackets that are open
    uint32_t starts[DEEPEST_BATCH]; // where those are in the held text
};

// Whether the line that starts with `held` and goes on with `text` is to be cut, or still is.
bool unbatch_applies(struct unbatcher *unbatcher, struct span held, struct span text);
// Moves `text` to `held` until a record is whole, which then goes to `record`, or up to a line's
// end. Returns whether there is a record.
bool unbatch_next(struct unbatcher *unbatcher, byte_array *held, struct span *text,
                  byte_array *record);

void unbatch_save(const struct unbatcher *unbatcher, struct writer *writer);
struct unbatcher unbatch_load(struct reader *reader);
