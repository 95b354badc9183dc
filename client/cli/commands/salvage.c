#include "daemon/store/salvage.h"

#include "client/cli/cli.h"

static void print_figure(struct cli *cli, const char *name, uint64_t figure)
{
    row_text(cli->out, "figure", span_of(name));
    row_int(cli->out, "value", (int64_t)figure);
    row_end(cli->out);
}

static bool run(struct cli *cli)
{
    const char *folder = option_text(&cli->options, "state");
    if (!folder)
        return CLI_FAIL(cli, "name the state folder with --state DIR");
    struct engine *engine = engine_new(SIZE_MAX, 0);
    struct salvage salvage;
    bool saved = folder_salvage(folder, engine, &salvage, &cli->status);
    engine_free(engine);
    if (!saved)
        return false;
    print_figure(cli, "models", salvage.read.models);
    print_figure(cli, "requests", salvage.read.requests);
    print_figure(cli, "lost_requests", salvage.read.lost_requests);
    print_figure(cli, "lost_bytes", salvage.lost_bytes);
    output_note(cli->out,
                "the folder can be used again. Its old files are in %s, where `drop` does "
                "not reach: delete that when you are content",
                salvage.originals);
    return true;
}

const struct command command_salvage = {
    .name = "salvage",
    .summary = "Rebuild a damaged state folder from what can still be read.",
    .details = "Keeps every whole model of the snapshot and every whole request of the log, and "
               "sets the old files aside unchanged. Stop the daemon first.\n\n"
               "Prints how many `models` and `requests` it read, the `lost_requests` that were "
               "whole but belong to something lost, and the `lost_bytes` that it could not read.",
    .example = "nextsym salvage --state ~/.local/state/nextsym",
    .reach = REACH_NOTHING,
    .options = OPTIONS(TEXT_OPTION("state", "DIR", "The state folder.")),
    .run = run,
};
