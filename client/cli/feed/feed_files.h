// Streams files or standard input into `observe` requests: pipelined, exactly once, in constant
// memory, and with output flushed whenever input would block.
#pragma once

#include "client/cli/feed/feed_options.h"

// The model must have been looked up. Each file gets a stream of its own, unless the command's
// --stream names one to continue.
// SIGINT and SIGTERM end the input in good order; then this sets `cli->signal`, and is false.
bool feed_files(struct cli *cli, const char *const *paths, size_t count, struct feed *feed);
