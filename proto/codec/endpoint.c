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

bool endpoint_is_direct(const char *endpoint)
{
    return span_starts_with(span_of(endpoint), span_of("unix://"));
}

const char *endpoint_path(const char *endpoint)
{
    bool local =
        endpoint_is_direct(endpoint) || span_starts_with(span_of(endpoint), span_of("ipc://"));
    return local ? strstr(endpoint, "://") + strlen("://") : NULL;
}

void endpoint_direct_beside(const char *endpoint, char direct[PATH_MAX])
{
    const char *path = endpoint_path(endpoint);
    snprintf(direct, PATH_MAX, "unix://%.*s/" DIRECT_NAME, (int)(strrchr(path, '/') - path), path);
}

bool endpoint_check(const char *endpoint, struct status *status)
{
    if (endpoint_is_direct(endpoint))
        return FAIL(status, BAD_REQUEST,
                    "%s serves only requests: use ipc://PATH or tcp://HOST:PORT", endpoint);
    return endpoint_check_requests(endpoint, status);
}

bool endpoint_check_requests(const char *endpoint, struct status *status)
{
    const char *path = endpoint_path(endpoint);
    size_t most = sizeof((struct sockaddr_un){0}).sun_path - 1;
    if (span_starts_with(span_of(endpoint), span_of("tcp://")))
        return true;
    if (!path || !path[0] || path[0] == '*')
        return FAIL(status, BAD_REQUEST,
                    "%s is not an endpoint: use unix://PATH, ipc://PATH or tcp://HOST:PORT",
                    endpoint);
    if (path[0] == '@')
        return FAIL(status, BAD_REQUEST,
                    "%s is an abstract name, which has no permissions: use a path", endpoint);
    return strlen(path) <= most ||
           FAIL(status, BAD_REQUEST, "a socket's path holds at most %zu bytes: shorten %s", most,
                endpoint);
}
