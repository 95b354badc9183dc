#include <unistd.h>

#include "client/cli/cli_model.h"

static bool run(struct cli *cli)
{
    bool arpa = option_number(&cli->options, "format", FORMAT_MODEL) == FORMAT_ARPA;
    if (!arpa && isatty(STDOUT_FILENO))
        return CLI_FAIL(cli, "an exported model is binary; redirect it to a file or a pipe");
    if (!model_check_filled(cli))
        return false;
    cli->uses_hmm = !arpa;
    cli_begin(cli, OP_export);
    const nextsym_value *reply = cli_call(cli);
    output_text(cli->out, value_span(nextsym_get(reply, "data")));
    return reply;
}

const struct command command_export = {
    .name = "export",
    .summary = "Write a whole model to standard output.",
    .example = "nextsym export -m prose > prose.nextsym\n"
               "nextsym export -m prose --format arpa > prose.arpa",
    .reach = REACH_READS,
    .options = OPTIONS(
        FIELD_OPTION(
            export, format,
            .help = "`model` for `import` and `merge`; `arpa` for n-gram tools such as KenLM."),
        STORED_MODEL_OPTIONS),
    .run = run,
};
