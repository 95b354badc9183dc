#include "proto/codec/endpoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/base/span.h"

// The XDG specification has relative paths ignored.
static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

bool user_folder(const char *variable, const char *fallback, char folder[PATH_MAX],
                 struct status *status)
{
    const char *base = absolute_variable(variable), *home = absolute_variable("HOME");
    if (base)
        snprintf(folder, PATH_MAX, "%s/nextsym", base);
    else if (home)
        snprintf(folder, PATH_MAX, "%s/%s/nextsym", home, fallback);
    return base || home || FAIL(status, BAD_REQUEST, "set $HOME or $%s to a folder", variable);
}

bool endpoint_of_user(char endpoint[PATH_MAX], struct status *status)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "/run/user/%u", getuid());
    if (!absolute_variable("XDG_RUNTIME_DIR") && access(folder, W_OK) == 0)
        snprintf(folder, sizeof folder, "/run/user/%u/nextsym", getuid());
    else if (!user_folder("XDG_RUNTIME_DIR", ".local/state", folder, status))
        return false;
    snprintf(endpoint, PATH_MAX, "ipc://%.*s/socket", PATH_MAX / 2, folder);
    return endpoint_check(endpoint, status);
}

const char *endpoint_path(const char *endpoint)
{
    struct span scheme = span_of("ipc://");
    return span_starts_with(span_of(endpoint), scheme) ? endpoint + scheme.size : NULL;
}

bool endpoint_check(const char *endpoint, struct status *status)
{
    const char *path = endpoint_path(endpoint);
    size_t most = sizeof((struct sockaddr_un){0}).sun_path - 1;
    if (span_starts_with(span_of(endpoint), span_of("tcp://")))
        return true;
    if (!path || !path[0] || path[0] == '*')
        return FAIL(status, BAD_REQUEST, "%s is not an endpoint: use ipc://PATH or tcp://HOST:PORT",
                    endpoint);
    if (path[0] == '@')
        return FAIL(status, BAD_REQUEST,
                    "%s is an abstract name, which has no permissions: use a path", endpoint);
    return strlen(path) <= most ||
           FAIL(status, BAD_REQUEST, "a socket's path holds at most %zu bytes: shorten %s", most,
                endpoint);
}
