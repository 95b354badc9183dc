// The requests that carry files, from their sending to their replies. One file follows
// another without waiting for its replies, so that small ones share a sync.
#pragma once

#include "client/cli/feed/feed_options.h"

struct sent_batch {
    struct batch batch;
    struct chunk chunk; // which the batch points into
    unsigned stream;    // its number, from `cli->streams_made`
    bool first;         // of its file
    bool releases;      // it is the `release` of a file's stream, and has no text
};

struct batches {
    struct cli *cli;
    struct feed *feed;
    struct input_reader reader; // of the file that is being sent
    bool own_streams;           // one for each file, rather than the user's
    unsigned released;          // the number of the last stream released
    bool typed;                 // the input is a terminal, so no progress is shown
    bool key_settled;           // a log's key has matched, or was reported
    bool failed;                // a reply was a refusal, or the command wants no more

    struct sent_batch *ring;
    size_t window;
    uint64_t sent, received;
    int64_t answered_ms; // when the last reply came, or at first the start
    size_t bytes_due;    // of text that awaits its reply

    bool begun; // some of this file was sent

    const char *answered_file; // the file of the latest reply, to which the members below refer
    uint64_t line_base;
    uint64_t open_line; // output is complete for the lines before it
    uint64_t next_line; // after the last that was acknowledged, whole or in part; at first 0
    bool resending, after_loss, reordered;
};

void batches_init(struct batches *batches, struct cli *cli, struct feed *feed);
// Sends the reader's next `size` bytes. First takes a reply, if the window is full.
bool batches_send(struct batches *batches, size_t size);
bool batches_receive(struct batches *batches);
// Comes after the last batch of each file.
bool batches_end_file(struct batches *batches);
// Takes the last replies, releases the streams, and frees. Returns whether all has gone well.
bool batches_finish(struct batches *batches, bool ok);
