// Prints and delivers a model's kept alerts, and with --follow those that come later.
#pragma once

#include "client/cli/cli.h"

// `since` is in seconds since 1970, or NAN.
bool follower_run(struct cli *cli, double since);
