#include "cli.h"

static bool run(struct cli *cli)
{
    cli_begin(cli, OP_ping);
    const nextsym_value *reply = cli_call(cli);
    if (reply) {
        row_value(cli->out, "version", nextsym_get(reply, "version"));
        row_end(cli->out);
    }
    return reply;
}

const struct command command_ping = {
    .name = "ping",
    .summary = "Check that the daemon answers, and print its version.",
    .example = "nextsym ping --timeout 2",
    .reach = REACH_ENGINE,
    .run = run,
};
