#include "client/cli/cli_model.h"

static bool run(struct cli *cli)
{
    if (cli->options.operand_count != 1)
        return CLI_FAIL(cli, "name one symbol, as in `nextsym counts -m MODEL the`");
    if (!model_check_filled(cli))
        return false;
    cli_begin(cli, OP_counts);
    nextsym_put_string(cli->client, "symbol", cli->options.operands[0]);
    const nextsym_value *reply = cli_call(cli);
    if (reply && option_flag(&cli->options, "total")) {
        row_value(cli->out, "count", nextsym_get(reply, "count"));
        row_end(cli->out);
        return true;
    }
    VALUE_EACH(next, nextsym_get(reply, "next"))
    {
        row_entries(cli->out, next);
        row_end(cli->out);
    }
    return reply;
}

const struct command command_counts = {
    .name = "counts",
    .operands = "SYMBOL",
    .summary = "Count what has followed a symbol.",
    .details = "Prints each symbol that followed it, with the count, commonest first.",
    .example = "nextsym counts --tokens words --train /usr/share/common-licenses/GPL-3 the",
    .reach = REACH_READS,
    .options = OPTIONS(SHARED_OPTION("train"), SHARED_OPTION("tokens"),
                       FLAG_OPTION("total", "Print only how often the symbol itself was seen.")),
    .run = run,
};
