#include "client/lib/engine_library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const char file_name[] = "libnextsym-engine-" NEXTSYM_VERSION ".so";

struct failed_link {
    struct transport transport;
    struct status failure;
};

static void send_nothing(struct transport *transport, struct span frame)
{
    (void)transport, (void)frame;
}

static enum transport_event report_failure(struct transport *transport, int fd, int milliseconds,
                                           struct span *frame, struct status *status)
{
    (void)fd, (void)milliseconds, (void)frame;
    *status = ((struct failed_link *)transport)->failure;
    return TRANSPORT_FAILED;
}

static bool close_failed(struct transport *transport, struct status *status)
{
    (void)status;
    free(transport);
    return true;
}

static struct transport *failed_link_new(const struct status *failure)
{
    struct failed_link *link = malloc(sizeof *link);
    if (link)
        *link = (struct failed_link){
            {send_nothing, report_failure, close_failed, .name = "the engine"}, *failure};
    return (struct transport *)link;
}

// From the folder of the file that holds this code. It stays loaded.
static engine_open_fn *load(struct status *status)
{
    char path[PATH_MAX];
    Dl_info self = {0};
    const char *own = dladdr(file_name, &self) ? self.dli_fname : "", *slash = strrchr(own, '/');
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - own) : 0, own, file_name);
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void *entry = library ? dlsym(library, "nextsym_engine_open") : NULL;
    if (!entry)
        status_set(status, STATUS_UNAVAILABLE, "cannot load the embedded engine: %s", dlerror());
    return (engine_open_fn *)entry;
}

struct transport *engine_library_open(const char *folder)
{
    struct status status;
    engine_open_fn *open_engine = load(&status);
    struct transport *link = open_engine ? open_engine(*folder ? folder : NULL, &status) : NULL;
    return link ? link : failed_link_new(&status);
}
