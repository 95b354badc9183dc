#include "client/cli/cli_model.h"

static bool run(struct cli *cli)
{
    if (!model_check_filled(cli))
        return false;
    cli_begin(cli, OP_info);
    const nextsym_value *reply = cli_call(cli);
    output_entries(cli->out, reply, NULL);
    return reply;
}

const struct command command_info = {
    .name = "info",
    .summary = "Show a model's settings and size.",
    .example = "nextsym info -m prose",
    .reach = REACH_READS,
    .options = OPTIONS(STORED_MODEL_OPTIONS),
    .run = run,
};
