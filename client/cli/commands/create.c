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
    .summary = "Create a stored model, with settings that then stay fixed.",
    .details = "Creating it again with the same settings succeeds. `learn` and `watch` take the "
               "same options, and create a missing model by themselves.",
    .example = "nextsym create -m keys --tokens chars --order 5 --no-persist\n"
               "nextsym create -m casino --hmm casino.json",
    .reach = REACH_LEARNS,
    .options = OPTIONS(SHARED_OPTION("tokens"), SHARED_OPTION("order"), SHARED_OPTION("states"),
                       SHARED_OPTION("emission"), SHARED_OPTION("hmm"), SHARED_OPTION("labelled"),
                       SHARED_OPTION("smooth"), SHARED_OPTION("skip-unknown"),
                       SHARED_OPTION("max-lag"), SHARED_OPTION("key-field"), SHARED_OPTION("key"),
                       SHARED_OPTION("end-pattern"), SHARED_OPTION("idle"), SHARED_OPTION("watch"),
                       SHARED_OPTION("budget"), SHARED_OPTION("recency"),
                       SHARED_OPTION("half-life"), SHARED_OPTION("persist"), SHARED_OPTION("seed")),
    .run = run,
};
