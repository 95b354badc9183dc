// Streams files or standard input into `observe` requests: pipelined, exactly once, in constant
// memory, and with output flushed whenever input would block.
#pragma once

#include "client/cli/cli.h"

// One request's worth of input.
struct batch {
    const char *file; // for messages
    struct span text; // whole lines, unless one is very long or input would have blocked
    uint64_t first_line, last_line; // of `text` in its file, from 1
    uint64_t line_base;             // add this to the line numbers in the reply
    bool last;                      // of its file
    bool after_loss;                // in a crash of the daemon: forget what awaited this reply

    // For labelled input, the pairs in `text`, and whether their sequence ends after them.
    const struct span *symbols, *labels;
    size_t pair_count;
    bool closes;
};

struct feed {
    bool learn;
    bool labelled;    // the input is symbol<TAB>state lines; the states are sent only to be learned
    bool whole_lines; // hold back part of a line even if input would block
    bool leave_open;  // do not end the sequence at the end of a file
    bool training;    // it is --train, so the command's `observe` options do not apply
    int idle_ms;      // if positive, send an empty batch each time input has been idle this long

    // Both are optional. `request` adds fields to each request. `reply` gets each reply in order:
    // also those to the `release` after a file left open, and to the timers of an engine in this
    // process, with empty batches. Returning false stops the feed.
    void (*request)(struct cli *cli, const struct batch *batch, void *context);
    bool (*reply)(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                  void *context);
    void *context;

    uint64_t lines, symbols; // fed so far
};

// Each file gets a stream of its own, unless the command's --stream names one to continue.
// SIGINT and SIGTERM end the input in good order; then this sets `cli->signal`, and is false.
bool feed_files(struct cli *cli, const char *const *paths, size_t count, struct feed *feed);
// The files that the command names, or else standard input.
bool feed_operands(struct cli *cli, struct feed *feed);
// Those paths; "-" is standard input.
const char *const *operand_paths(const struct cli *cli, size_t *count);
// Whether all can be read, so that a slip in the last name is found before the first is used.
bool paths_check(struct cli *cli, const char *const *paths, size_t count);
