// What the scripts of `nextsym init` call.
#include "client/cli/commands/hook/hook.h"

#include "client/cli/cli_model.h"
#include "client/cli/reader/input_file.h"

// Commands are learned in the background, and would otherwise race each other to the daemon.
enum { LEARN_WAIT_MS = 5000 };

static long process_before(const struct cli *cli)
{
    return (long)option_number(&cli->options, "after", 0);
}

static bool learn(struct cli *cli, byte_array *command)
{
    struct command_filter *filter = command_filter_new();
    enum command_verdict verdict = command_prepare(filter, command);
    command_filter_free(filter);
    process_await(process_before(cli), LEARN_WAIT_MS); // in any case: the next waits for this alone
    if (verdict != COMMAND_ORDINARY)
        return true;
    if (!hook_find_model(cli))
        return false;
    ARRAY_PUSH(*command, '\n');
    pack_bytes(map_key(cli_begin(cli, OP_observe), "text"), bytes_span(command));
    hook_put_place(cli, option_text(&cli->options, "folder"));
    nextsym_put_bool(cli->client, "sync", false);
    return cli_call(cli);
}

static bool suggest(struct cli *cli, byte_array *typed)
{
    const nextsym_value *commands;
    typed->count -= typed->count && typed->items[typed->count - 1] == '\n'; // as `echo` adds
    if (!hook_suggest(cli, process_before(cli), option_text(&cli->options, "folder"),
                      bytes_span(typed), &commands))
        return false;
    VALUE_EACH(command, commands)
    {
        output_text(cli->out, value_span(command));
        output_raw(cli->out, span_of("\n"));
    }
    return true;
}

static bool with_input(struct cli *cli, bool (*act)(struct cli *cli, byte_array *text))
{
    byte_array text = {0};
    bool ok = input_read_all("-", option_text(&cli->options, "encoding"), &text, &cli->status) &&
              act(cli, &text);
    ARRAY_FREE(text);
    return ok;
}

static bool act(struct cli *cli)
{
    char *const *operands = cli->options.operands;
    size_t count = cli->options.operand_count;
    if (count == 1 && strcmp(operands[0], "learn") == 0)
        return with_input(cli, learn);
    if (count == 1 && strcmp(operands[0], "suggest") == 0)
        return with_input(cli, suggest);
    if (count == 2 && strcmp(operands[0], "serve") == 0)
        return suggestions_serve(cli, operands[1], process_before(cli));
    if (count > 1 && strcmp(operands[0], "import") == 0)
        return input_check_paths((const char *const *)operands + 1, count - 1, &cli->status) &&
               hook_find_model(cli) && history_import(cli, operands + 1);
    return CLI_FAIL(cli, "say `hook import FILE`; or `hook learn` or `hook suggest`, with the text "
                         "on standard input");
}

static bool run(struct cli *cli)
{
    option_default(&cli->options, "tokens", "lines");
    option_default(&cli->options, "states", "0");
    bool ok = act(cli);
    if (!ok && option_flag(&cli->options, "quiet") &&
        client_status(cli->client)->code == STATUS_UNAVAILABLE)
        cli->status.code = STATUS_OK; // it still fails, but with no message
    return ok;
}

const struct command command_hook = {
    .name = "hook",
    .operands = "import|learn|suggest|serve [FILE...]",
    .summary = "Import your shell's history, for command suggestions.",
    .details = "`hook import FILE...` learns history files of bash, zsh or fish. Importing one "
               "again adds only what is new.\n\n"
               "The shell hook of `init` runs the rest. `learn` reads a command from standard "
               "input. `suggest` reads the start of one, and prints the likeliest commands that "
               "begin so; some may never have been typed whole. `serve` answers zsh on a socket, "
               "until the process of --after ends.\n\n"
               "A command is neither learned nor suggested if it looks as if it holds a secret, "
               "or is not one printable line.",
    .example = "nextsym hook import ~/.bash_history\n"
               "printf 'git c' | nextsym hook suggest",
    .reach = REACH_LEARNS,
    .default_model = "shell",
    .options =
        OPTIONS(SHARED_OPTION("model", .help = "The model of commands. Default: shell."),
                FIELD_OPTION(observe, stream, .help = "Names this shell's session."),
                FIELD_OPTION(suggest, k),
                TEXT_OPTION("folder", "DIR", "Where the command is run, if not here."),
                FLAG_OPTION("quiet", "Say nothing if no daemon answers."),
                INT_OPTION("after", 0, INT32_MAX, "First let the process with this id end.")),
    .run = run,
};
