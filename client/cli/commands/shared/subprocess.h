// Runs a user's shell command.
#pragma once

#include "common/base/span.h"
#include "common/base/status.h"

// Gives it `input` on standard input, and returns whether its exit status was 0. It is killed, with
// all that it started, after `seconds`; or soon after a SIGINT or SIGTERM that the caller blocks.
bool subprocess_run(const char *command, struct span input, double seconds, struct status *status);
