// nextsym-bridge. It keeps nothing of its own, so any signal may end it at any moment, and its
// answer to every passing fault is to begin again from the daemon's checkpoint.
#include <err.h>
#include <nats/nats.h>
#include <signal.h>
#include <unistd.h>

#include "client/bridge/sink.h"
#include "client/bridge/source.h"

enum { RETRY_MS = 250 };

struct bridge {
    struct settings settings;
    bool started;           // it has reached both ends once
    struct status reported; // the fault last reported, unless it has passed
};

static bool bridge_pump(struct bridge *bridge, struct source *source, struct sink *sink,
                        struct status *status)
{
    struct batch batch = {0};
    bool ok;
    do {
        batch.messages.count = batch.text.count = 0;
        ok = source_read(source, &batch, status) && sink_write(sink, &batch, status);
        if (ok && bridge->reported.code != STATUS_OK) {
            warnx("going again");
            bridge->reported = (struct status){0};
        }
    } while (ok && (batch.messages.count || !bridge->settings.drain));
    ARRAY_FREE(batch.messages);
    ARRAY_FREE(batch.text);
    return ok;
}

// True once it has drained the subject.
static bool bridge_run(struct bridge *bridge, struct status *status)
{
    struct sink *sink = sink_open(&bridge->settings, status);
    struct source *source =
        sink ? source_open(&bridge->settings, sink_position(sink), status) : NULL;
    bridge->started |= source != NULL;
    bool drained = source && bridge_pump(bridge, source, sink, status);
    source_close(source);
    sink_close(sink);
    return drained;
}

int main(int argc, char **argv)
{
    struct bridge bridge = {.settings = settings_parse(argc, argv)};
    signal(SIGPIPE, SIG_IGN);
    struct status status;
    bool drained;
    while (!(drained = bridge_run(&bridge, &status)) && bridge.started &&
           status.code == STATUS_UNAVAILABLE) {
        if (strcmp(status.message, bridge.reported.message) != 0)
            warnx("%s; trying again", status.message);
        bridge.reported = status;
        usleep(RETRY_MS * 1000);
    }
    nats_CloseAndWait(1000);
    if (drained)
        return 0;
    warnx("%s", status.message);
    return status.code == STATUS_UNAVAILABLE ? 1 : 2;
}
