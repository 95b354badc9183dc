#include <unistd.h>

#include "client/cli/cli_model.h"
#include "client/cli/reader/input_file.h"

static bool forget(struct cli *cli, struct span text)
{
    // The line end that `echo` adds is no part of the secret, even as bytes.
    while (text.size && (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == '\r'))
        text.size--;
    pack_bytes(map_key(cli_begin(cli, OP_forget), "text"), text);
    const nextsym_value *reply = cli_call(cli);
    if (reply && !nextsym_bool(nextsym_get(reply, "found")))
        output_note(cli->out, "the model had not learned all of that; check it with `tokenize`");
    return reply;
}

static bool run(struct cli *cli)
{
    if (!model_open(cli))
        return false;
    if (isatty(STDIN_FILENO))
        output_note(cli->out, "type what to forget, then Ctrl-D");
    byte_array text = {0};
    bool ok = input_read_all("-", option_text(&cli->options, "encoding"), &text, &cli->status) &&
              forget(cli, bytes_span(&text));
    ARRAY_FREE(text);
    return ok;
}

const struct command command_forget = {
    .name = "forget",
    .summary = "Remove a secret or other text from a model and the disk.",
    .details =
        "Each line of standard input is a text to forget. It is never an argument, since "
        "other users and the shell's history could see that. In a model of commands or "
        "logs, each line or template that holds the text goes too, unless there are more than 20. "
        "Success means that no file in the state folder holds the text.",
    .example = "nextsym forget -m shell < secret.txt",
    .reach = REACH_NAMED,
    .reads_text = true,
    .options = OPTIONS(
        FIELD_OPTION(forget, all),
        FIELD_OPTION(forget, exact,
                     .help = "Remove only symbols that equal the text, and leave longer ones."),
        STORED_MODEL_OPTIONS),
    .run = run,
};
