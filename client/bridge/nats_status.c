#include "client/bridge/nats_status.h"

#include <string.h>

bool nats_check(natsStatus result, const char *attempt, struct status *status)
{
    if (result == NATS_OK)
        return true;
    natsStatus last;
    const char *detail = nats_GetLastError(&last);
    const char *after_place =
        detail && last == result ? strstr(detail, "): ") : NULL; // "(file.c:12): text"
    // NATS_SSL_ERROR is not among these, since any handshake that is cut short gives it.
    bool lasting = result == NATS_CONNECTION_AUTH_FAILED || result == NATS_INVALID_ARG ||
                   result == NATS_INVALID_SUBJECT;
    status_set(status, lasting ? STATUS_BAD_REQUEST : STATUS_UNAVAILABLE, "cannot %s: %s", attempt,
               after_place ? after_place + 3 : natsStatus_GetText(result));
    return false;
}
