// Where the daemon listens unless it is told otherwise, and which endpoints are allowed.
#pragma once

#include <limits.h>

#include "common/base/status.h"

#define SYSTEM_ENDPOINT "ipc:///run/nextsym/socket"

// Writes "$variable/nextsym", or "$HOME/fallback/nextsym", as the XDG base directories go.
bool user_folder(const char *variable, const char *fallback, char folder[PATH_MAX],
                 struct status *status);
// The socket in $XDG_RUNTIME_DIR/nextsym. Without that variable, as under cron, it is in
// /run/user/UID/nextsym; and where there are no login sessions, in ~/.local/state/nextsym.
bool endpoint_of_user(char endpoint[PATH_MAX], struct status *status);

// Accepts tcp://HOST:PORT, and ipc://PATH unless the path is abstract or too long.
bool endpoint_check(const char *endpoint, struct status *status);
// NULL unless it is an ipc endpoint.
const char *endpoint_path(const char *endpoint);
