// nextsym-bridge. It keeps nothing of its own, so any signal may end it at any moment, and its
// answer to every temporary fault is to begin again from the daemon's checkpoint.
#include <err.h>
#include <nats/nats.h>
#include <signal.h>
#include <unistd.h>

#include "client/bridge/model_writer.h"
#include "client/bridge/subject_reader.h"

enum { RETRY_MS = 250 };

struct bridge {
    struct bridge_options options;
    bool started;           // it has reached both ends once
    struct status reported; // the fault last reported, unless it has passed
};

static bool bridge_copy(struct bridge *bridge, struct subject_reader *reader,
                        struct model_writer *writer, struct status *status)
{
    struct batch batch = {0};
    bool ok;
    do {
        batch.messages.count = batch.text.count = 0;
        ok = subject_reader_read(reader, &batch, status) &&
             model_writer_write(writer, &batch, status);
        if (ok && bridge->reported.code != STATUS_OK) {
            warnx("going again");
            bridge->reported = (struct status){0};
        }
    } while (ok && (batch.messages.count || !bridge->options.drain));
    ARRAY_FREE(batch.messages);
    ARRAY_FREE(batch.text);
    return ok;
}

// True once it has drained the subject.
static bool bridge_run(struct bridge *bridge, struct status *status)
{
    struct model_writer *writer = model_writer_open(&bridge->options, status);
    struct subject_reader *reader =
        writer ? subject_reader_open(&bridge->options, model_writer_position(writer), status)
               : NULL;
    bridge->started |= reader != NULL;
    bool drained = reader && bridge_copy(bridge, reader, writer, status);
    subject_reader_close(reader);
    model_writer_close(writer);
    return drained;
}

int main(int argc, char **argv)
{
    (void)argc;
    struct bridge bridge = {.options = bridge_options_parse(argv)};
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
