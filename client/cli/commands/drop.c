#include "client/cli/cli_model.h"

static bool run(struct cli *cli)
{
    cli_begin(cli, OP_drop);
    return cli_call(cli);
}

const struct command command_drop = {
    .name = "drop",
    .summary = "Delete a model, from the disk too.",
    .example = "nextsym drop -m prose",
    .reach = REACH_NAMED,
    .options = OPTIONS(STORED_MODEL_OPTIONS),
    .run = run,
};
