// Each event's first line with the HMM's state beside it. A reply may speak of lines from earlier
// batches, so those wait here.
#pragma once

#include "client/cli/cli_model.h"

// Zeroed, it is ready.
struct phases {
    byte_array text;
    size_t start;  // in `text`, of the first line that is still wanted
    uint64_t line; // its number
    bool has_line_feeds;
    struct span shown; // for the last event of the present reply
    uint64_t shown_line;
    size_t printed; // events of the present reply
};

// Call this with each reply's batch, before `phases_print`.
void phases_add(struct phases *phases, const struct batch *batch);
// Prints the reply's events that start no later than `last_line`, unless they are printed already.
void phases_print(struct phases *phases, const struct cli *cli, const struct feed *feed,
                  const struct batch *batch, const nextsym_value *reply, uint64_t last_line);
