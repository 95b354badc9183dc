// Iterates over the observations of a batch and the ends of its sequences. Those of text are in the
// reply to an `observe` with `echo` and perhaps `numbers`; those of a table are the batch's own.
#pragma once

#include "client/cli/feed/feed_options.h"

struct echo {
    // The item at hand.
    const struct record *record; // NULL at the end of a sequence
    const nextsym_value *id;
    struct span key;       // of its sequence; empty if that has none
    const struct run *run; // that holds it; NULL for text

    const struct batch *batch;
    msgpack_object_array symbols, ends, ids, lines, keys;
    size_t next_record, next_end, run_stop;
    struct record echoed;
    double values[MAX_WIDTH];
};

// `reply` may be NULL if the batch has runs.
struct echo echo_begin(const struct batch *batch, const nextsym_value *reply);
// Moves to the next item, if there is one.
bool echo_next(struct echo *echo);
// Asks for what `echo_next` needs, unless the batch has it already.
void echo_request(struct cli *cli, const struct batch *batch, bool with_lines);
