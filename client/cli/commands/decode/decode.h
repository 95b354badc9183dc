#pragma once

#include "client/cli/cli.h"

// Symbol by symbol, as states become certain.
bool decode_live(struct cli *cli, bool learn);
// The same for a log, whose sequences are interleaved.
bool decode_log(struct cli *cli, bool learn);
// A whole sequence at a time.
bool decode_whole(struct cli *cli);
