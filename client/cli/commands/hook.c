// What the scripts of `nextsym init` call.
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client/cli/cli_model.h"
#include "client/cli/reader/input_file.h"
#include "common/shell/command_filter.h"

// How long to wait for the previous hook process. Learning is in the background, but the user waits
// for a suggestion.
enum { LEARN_WAIT_MS = 5000, SUGGEST_WAIT_MS = 300, SUGGESTIONS = 10 };

// Commands are learned in the background, and would otherwise race each other to the daemon.
static void await_process(const struct cli *cli, int milliseconds)
{
    int process = (int)syscall(SYS_pidfd_open, (pid_t)option_number(&cli->options, "after", 0), 0);
    if (process < 0)
        return; // it has ended
    poll(&(struct pollfd){process, POLLIN, 0}, 1, milliseconds);
    close(process);
}

static bool learn(struct cli *cli, struct command_filter *filter, byte_array *command)
{
    if (command->count && command->items[command->count - 1] == '\n')
        command->count--;
    await_process(cli, LEARN_WAIT_MS);
    if (command_judge(filter, bytes_span(command)) != COMMAND_ORDINARY)
        return true;
    ARRAY_PUSH(*command, '\n');
    cli_begin(cli, OP_observe);
    nextsym_put_bytes(cli->client, "text", command->items, command->count);
    nextsym_put_bool(cli->client, "sync", false);
    return cli_call(cli);
}

static bool suggest(struct cli *cli, struct command_filter *filter, struct span typed)
{
    await_process(cli, SUGGEST_WAIT_MS);
    cli_begin(cli, OP_predict);
    nextsym_put_string(cli->client, "stream", option_text(&cli->options, "stream"));
    nextsym_put_bytes(cli->client, "prefix", typed.data, typed.size);
    nextsym_put_int(cli->client, "k", SUGGESTIONS);
    const nextsym_value *reply = cli_call(cli);
    VALUE_EACH(prediction, nextsym_get(reply, "predictions"))
    {
        struct span command = value_span(nextsym_get(prediction, "symbol"));
        if (span_equal(command, typed) || command_judge(filter, command) != COMMAND_ORDINARY)
            continue;
        output_text(cli->out, command);
        output_raw(cli->out, span_of("\n"));
    }
    return reply;
}

static bool run(struct cli *cli)
{
    const char *action = cli->options.operand_count == 1 ? cli->options.operands[0] : "";
    bool learns = strcmp(action, "learn") == 0;
    if (!learns && strcmp(action, "suggest") != 0)
        return CLI_FAIL(cli, "say `hook learn` or `hook suggest`, with the text on standard input");
    option_default(&cli->options, "tokens", "lines");
    option_default(&cli->options, "states", "0");
    byte_array text = {0};
    struct command_filter *filter = command_filter_new();
    bool ok = input_read_all("-", option_text(&cli->options, "encoding"), &text, &cli->status) &&
              (learns ? learn(cli, filter, &text) : suggest(cli, filter, bytes_span(&text)));
    command_filter_free(filter);
    ARRAY_FREE(text);
    return ok;
}

const struct command command_hook = {
    .name = "hook",
    .operands = "learn|suggest",
    .summary = "Learn a shell command, or suggest the next, for the hooks of `init`.",
    .details = "`learn` reads a command from standard input. `suggest` reads the start of one, and "
               "prints the likeliest commands that begin so, one on each line.",
    .example = "printf 'git c' | nextsym hook suggest -m shell --stream tty1",
    .reach = REACH_LEARNS,
    .options =
        OPTIONS({.name = "stream", .op = OP_observe, .help = "Names this shell's session."},
                INT_OPTION("after", 0, INT32_MAX, "First let the process with this id end.")),
    .run = run,
};
