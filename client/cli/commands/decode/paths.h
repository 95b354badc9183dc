// Matches the states in replies to the observations that wait for them, and prints both.
#pragma once

#include "client/cli/commands/decode/line_order.h"
#include "client/cli/commands/decode/segments.h"
#include "client/cli/feed/feed_options.h"

// Set `cli`, and perhaps `line_order`, and zero the rest.
struct paths {
    struct cli *cli;
    struct line_order *line_order; // if rows are to come in the order of the input
    struct segments segments;

    ARRAY(struct open_path) open; // by sequence if they are interleaved; otherwise there is one
    uint64_t sequences, observations, impossible, forced;
    int64_t epoch;
};

// Takes the reply to an `observe` with `decode`, and for text with `echo_request`.
void paths_take(struct paths *paths, const struct batch *batch, const nextsym_value *reply);
void paths_finish(struct paths *paths);
