// Draws each of the first few sequences as one line, in which a character is a stretch of one
// state.
#pragma once

#include "client/cli/output/output.h"
#include "common/base/vocab.h"

struct stripe {
    uint64_t start, end;
    symbol_id state;
};

struct strip {
    byte_array key;
    ARRAY(struct stripe) stripes;
};

// Zeroed, it is empty.
struct strips {
    struct vocab *states;
    ARRAY(struct strip) all;
    uint64_t sequences; // with those that are not drawn
};

// `number` is 0 for a sequence's first stripe, and is then set.
void strips_add(struct strips *strips, uint32_t *number, struct span key, struct stripe stripe);
void strips_draw(const struct strips *strips, struct output *out);
void strips_free(struct strips *strips);
