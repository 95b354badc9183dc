#include "client/cli/commands/shared/exported.h"

static bool run(struct cli *cli)
{
    const struct options *options = &cli->options;
    if (options->operand_count > 1)
        return CLI_FAIL(cli, "`import` takes one file; `nextsym merge` adds up several");
    return exported_send(cli, OP_import, options->operand_count ? options->operands[0] : "-");
}

const struct command command_import = {
    .name = "import",
    .operands = "[FILE]",
    .summary = "Create a model from one that was exported.",
    .example = "nextsym export -m prose | nextsym import -m copy",
    .reach = REACH_NAMED,
    .options = OPTIONS(STORED_MODEL_OPTIONS),
    .run = run,
};
