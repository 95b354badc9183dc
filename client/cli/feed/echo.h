// Iterates over the symbols and sequence ends in the reply to an `observe` with `echo` and perhaps
// `numbers`.
#pragma once

#include "client/cli/feed/feed_options.h"

struct echo {
    // The item at hand: a symbol, or with NULL the end of a sequence.
    const nextsym_value *symbol, *id;
    uint64_t line; // in the file

    msgpack_object_array symbols, ends, ids, lines;
    uint32_t next_symbol, next_end;
    uint64_t line_base;
};

struct echo echo_begin(const struct batch *batch, const nextsym_value *reply);
// Moves to the next item, if there is one.
bool echo_next(struct echo *echo);
