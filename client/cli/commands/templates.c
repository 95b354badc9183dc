#include "client/cli/cli_model.h"

static bool run(struct cli *cli)
{
    if (cli->options.operand_count && !cli->throw_away)
        return CLI_FAIL(cli, "give either -m or files; to teach \"%s\", use `nextsym learn`",
                        cli->model);
    option_default(&cli->options, "watch", "false");
    if ((cli->options.operand_count || model_is_blank(cli)) &&
        !feed_operands(cli, &(struct feed){.learn = true}))
        return false;
    cli_begin(cli, OP_templates);
    const nextsym_value *reply = cli_call(cli);
    VALUE_EACH(row, nextsym_get(reply, "templates"))
    {
        row_value(cli->out, "count", nextsym_get(row, "count"));
        row_value(cli->out, "id", nextsym_get(row, "id"));
        row_value(cli->out, "template", nextsym_get(row, "template"));
        if (output_is_json(cli->out))
            row_value(cli->out, "symbol", nextsym_get(row, "symbol"));
        row_end(cli->out);
    }
    return reply;
}

const struct command command_templates = {
    .name = "templates",
    .operands = "[FILE...]",
    .summary = "List the kinds of line in a log, commonest first.",
    .details = "Prints each kind's count, id and template, in which `<*>` stands for what varies. "
               "With -m, it lists what that model has found instead.",
    .example = "journalctl -b | nextsym templates | head\n"
               "nextsym templates -m journal",
    .reach = REACH_READS,
    .reads_text = true,
    .options =
        OPTIONS(SHARED_OPTION("tokens", .fallback = "log", .help = "Only `log` has templates.")),
    .run = run,
};
