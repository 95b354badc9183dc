#include "client/cli/cli_model.h"

enum { USUAL_TIMEOUT_MS = 5000 };

static bool run(struct cli *cli)
{
    if (!cli->local && !option_given(&cli->options, "timeout"))
        nextsym_set_timeout(cli->client, USUAL_TIMEOUT_MS);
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
    .options = OPTIONS(SHARED_OPTION("timeout", .help = "How long to wait for it. Default: 5."),
                       SHARED_OPTION("system"), SHARED_OPTION("connect")),
    .run = run,
};
