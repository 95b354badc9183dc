// Writing the requests that carry a file's batches, and those that close its stream.
#pragma once

#include "client/cli/feed/batches.h"

// Sends the batch's `observe`, with the command's options. It creates a missing model first.
bool batch_request_send(struct batches *batches, const struct batch *batch);
// Begins the `release` of the next stream; false if all are released.
bool batch_request_begin_release(struct batches *batches);
// Erases the partial symbol that the stream holds after a refusal; `release` would learn it.
void batch_request_erase_held(struct cli *cli, unsigned stream);
