#include "client/cli/cli_model.h"
#include "client/cli/commands/shared/hmm_print.h"

static bool run(struct cli *cli)
{
    return model_check_filled(cli) && parameters_print(cli);
}

const struct command command_parameters = {
    .name = "parameters",
    .summary = "Show or save a model's HMM.",
    .details = "On a terminal, it prints a row for each state: its share of the time, its mean "
               "stay, and its mean or the symbols that most set it apart. In a pipe, or with "
               "--json, it prints JSON that --hmm reads back.",
    .example = "nextsym parameters --states 2 --train rolls.txt\n"
               "nextsym parameters -m dice > dice.json",
    .reach = REACH_READS,
    .uses_hmm = true,
    .options = OPTIONS(SHARED_OPTION("hmm"), SHARED_OPTION("train"), SHARED_OPTION("states"),
                       SHARED_OPTION("tokens")),
    .run = run,
};
