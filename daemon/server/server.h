// The daemon: its sockets, its store and its loop.
#pragma once

#include "daemon/server/authentication.h"

// Serves until SIGTERM or SIGINT. On SIGHUP it reads its configuration again from `argv`, and may
// replace `keys`. Returns whether it started, and stopped with everything saved.
bool server_run(const struct config *config, struct keys *keys, char **argv, struct status *status);
