// Who may use a Unix socket that the daemon makes.
#pragma once

#include <stdbool.h>

// Opens it to the daemon's user, to the group that may use the socket which systemd passed, and to
// `group`, unless that is NULL. Sets errno when it fails.
bool socket_access_set(const char *path, const char *group);
