#include "client/cli/cli_model.h"

static bool run(struct cli *cli)
{
    if (cli->throw_away)
        return CLI_FAIL(cli, "name the new model with -m");
    if (!model_find(cli))
        return false;
    if (!cli->model_exists || option_given(&cli->options, "hmm"))
        return model_open(cli);
    // Other commands accept any value for a setting that is not given. Here it means the default.
    cli_begin(cli, OP_create);
    return cli_call(cli);
}

const struct command command_create = {
    .name = "create",
    .summary = "Create a model, with settings that then stay fixed.",
    .details = "The same settings again succeed. Any command that learns takes them too, and "
               "creates a missing model by itself.",
    .example = "nextsym create -m keys --tokens chars --order 5 --no-persist\n"
               "nextsym create -m casino --hmm casino.json",
    .reach = REACH_LEARNS,
    .run = run,
};
