#include "client/cli/cli_model.h"
#include "common/base/quote.h"

static bool run(struct cli *cli)
{
    cli_begin(cli, OP_list);
    const nextsym_value *reply = cli_call(cli);
    VALUE_EACH(name, nextsym_get(reply, "models"))
    {
        row_value(cli->out, "model", name);
        row_end(cli->out);
    }
    VALUE_EACH(name, nextsym_get(reply, "unloaded"))
    {
        output_note(cli->out, "the stored model %s cannot be loaded: `nextsym info` says why",
                    quote(value_span(name)).text);
    }
    return reply;
}

const struct command command_list = {
    .name = "list",
    .summary = "List the stored models.",
    .example = "nextsym list",
    .reach = REACH_ENGINE,
    .options = OPTIONS(STORED_MODEL_OPTIONS),
    .run = run,
};
