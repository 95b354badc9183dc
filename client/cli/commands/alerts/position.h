// How far a follower has got. The daemon keeps it with the model, as a producer's checkpoint.
#pragma once

#include "client/cli/cli.h"

struct position {
    char producer[MAX_NAME_BYTES + 1]; // empty if it is not to be kept
    int64_t number;                    // of the last alert that is dealt with; at first 0
    int64_t saved;
};

// It is kept under --name, or else, for --follow with --exec, under the command and the severity.
bool position_load(struct cli *cli, struct position *position);
bool position_save(struct cli *cli, struct position *position);
