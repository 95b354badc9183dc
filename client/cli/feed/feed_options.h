// How a command wants its input sent, and what it sees of each request.
#pragma once

#include "client/cli/cli.h"
#include "client/cli/reader/reader.h"

// One request's worth of input.
struct batch {
    const char *file; // for messages
    struct span text; // whole lines, unless one is very long or input would have blocked
    uint64_t first_line, last_line; // of `text` in its file, from 1
    uint64_t line_base;             // add this to the line numbers in the reply
    bool last;                      // of its file
    bool after_loss; // the daemon crashed, so drop any state kept for earlier replies

    // What the format found in `text`, and whether the sequence ends after them.
    const struct record *records;
    size_t record_count;
    const struct run *runs;
    size_t run_count;
    bool ends_sequence, by_key, reordered; // as in a chunk
};

static inline bool batch_run_ends(const struct batch *batch, size_t run)
{
    return batch->ends_sequence || (!batch->by_key && run + 1 < batch->run_count);
}

// Then the engine needs each record's key and line.
static inline bool feed_raises_alerts(const struct cli *cli)
{
    return option_flag(&cli->options, "watch");
}

struct feed {
    bool learn;
    const struct input_format *format; // NULL for `text_format`; labels are sent only to be learned
    bool leave_open;                   // do not end the sequence at the end of a file
    bool history;  // a model that watches raises no alerts, and sets aside what stands out
    bool training; // it is --train, so the command's `observe` options do not apply
    int idle_ms;   // if positive, send an empty batch each time input has been idle this long

    // For tables and FASTA.
    bool waits;         // for the end of input anyway, so a pipe's rows can be grouped by key
    bool takes_missing; // observations, unless it learns
    bool keeps_records; // they go to `reply` alone, with NULL, and are not sent
    bool labelled;      // set by the feed, if `format` was `labelled_format`

    // Both are optional. `request` adds fields to each request. `reply` gets each reply in order:
    // also those to the `release` after a file left open, and to the timers of an engine in this
    // process, with empty batches. Returning false stops the feed.
    void (*request)(struct cli *cli, const struct batch *batch, void *context);
    bool (*reply)(struct cli *cli, const struct batch *batch, const nextsym_value *reply,
                  void *context);
    void *context;

    struct merged_logs *merged; // set by `feed_logs`, to be sent in place of the files

    uint64_t lines, symbols; // fed so far
};
