// The output of --segments: a row for each run of one state, and on a terminal a strip of them.
#pragma once

#include "client/cli/cli.h"
#include "client/cli/commands/decode/strip.h"

// A sequence's latest run. Zeroed, it has none.
struct segment {
    uint64_t start, end;
    symbol_id state;
    uint32_t strip; // the number of its sequence's strip, from 1; 0 if it has none
};

// Set `out`, and zero the rest.
struct segments {
    struct output *out;
    struct strips strips;
};

// Gives the sequence's position a state. Its key is empty if `number` is to stand for one.
void segments_add(struct segments *segments, struct segment *latest, struct span key,
                  uint64_t number, uint64_t position, struct span state);
// Ends the sequence, and leaves `latest` zeroed.
void segments_end(struct segments *segments, struct segment *latest, struct span key,
                  uint64_t number);
// Draws the strips, and frees.
void segments_finish(struct segments *segments);
