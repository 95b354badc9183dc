// Where the daemon listens unless it is told otherwise, and which endpoints are allowed.
#pragma once

#include <limits.h>

#include "common/base/status.h"

#define SYSTEM_FOLDER "/run/nextsym"
#define SYSTEM_ENDPOINT "ipc://" SYSTEM_FOLDER "/socket"
// Of the direct socket, which lies beside that one.
#define DIRECT_NAME "direct"

// Writes "$variable/nextsym", or "$HOME/fallback/nextsym", as the XDG base directories go.
bool user_folder(const char *variable, const char *fallback, char folder[PATH_MAX],
                 struct status *status);
// The socket in $XDG_RUNTIME_DIR/nextsym. Without that variable, as under cron, it is in
// /run/user/UID/nextsym; and where there are no login sessions, in ~/.local/state/nextsym.
bool endpoint_of_user(char endpoint[PATH_MAX], struct status *status);

// Accepts tcp://HOST:PORT, and ipc://PATH unless the path is abstract or too long.
bool endpoint_check(const char *endpoint, struct status *status);
// Accepts those, and unix://PATH: the direct socket, which serves only requests.
bool endpoint_check_requests(const char *endpoint, struct status *status);
bool endpoint_is_direct(const char *endpoint);
// The direct socket in the folder of an ipc endpoint, whose path is absolute.
void endpoint_direct_beside(const char *endpoint, char direct[PATH_MAX]);
// NULL unless it is an ipc or a unix endpoint.
const char *endpoint_path(const char *endpoint);
