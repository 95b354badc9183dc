#include "client/cli/cli_model.h"
#include "client/cli/commands/shared/hmm_print.h"

static bool run(struct cli *cli)
{
    return model_check_filled(cli) && parameters_print(cli);
}

const struct command command_parameters = {
    .name = "parameters",
    .summary = "Show a model's HMM.",
    .details = "In a pipe, or with --json, it is JSON that --hmm reads back. On a terminal it is a "
               "row for each state: its share of the time, its mean stay in symbols, and the "
               "symbols that most set it apart, with the chance that it emits each.",
    .example = "nextsym parameters --states 2 --train rolls.txt\n"
               "nextsym parameters -m dice > dice.json",
    .reach = REACH_READS,
    .uses_hmm = true,
    .run = run,
};
