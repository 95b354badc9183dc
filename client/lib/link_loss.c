#include "client/lib/link_loss.h"

#include <errno.h>
#include <unistd.h>

#include "proto/codec/endpoint.h"

enum transport_event link_explain_loss(const char *endpoint, struct status *status)
{
    const char *path = endpoint_path(endpoint);
    if (path && access(path, W_OK) != 0 && errno == EACCES) {
        status_set(status, STATUS_UNAVAILABLE,
                   "no permission to use %s; join the group that owns it", endpoint);
        return TRANSPORT_FAILED;
    }
    const char *advice = "check that nextsymd listens there, and that the server's key is its own";
    if (path && span_starts_with(span_of(path), span_of(SYSTEM_FOLDER "/")))
        advice = "start it with `sudo systemctl start nextsym.socket`";
    else if (path)
        advice = "start one with `nextsymd` or `systemctl --user start nextsym.socket`, or name "
                 "another endpoint with --connect or $NEXTSYM_ENDPOINT";
    status_set(status, STATUS_UNAVAILABLE, "no daemon answers at %s; %s", endpoint, advice);
    return TRANSPORT_LOST;
}
