#include <signal.h>

#include "client/cli/cli.h"
#include "client/cli/command_table.h"
#include "client/cli/feed/record_formats.h"
#include "client/cli/help.h"
#include "proto/codec/unpack.h"

enum { EXIT_ERROR = 2 };

static bool run_command(struct cli *cli, char **argv)
{
    const struct command *command = cli->command;
    command_options_init(&cli->options, command);
    if (!options_parse(&cli->options, argv, &cli->status))
        return false;
    if (option_flag(&cli->options, "help")) {
        help_command(stdout, command);
        return true;
    }
    if (cli->options.operand_count && !command->operands)
        return CLI_FAIL(cli, "`%s` takes no argument such as %s; see `nextsym %s --help`",
                        command->name, quote(span_of(cli->options.operands[0])).text,
                        command->name);
    if (!record_options_check(&cli->options, &cli->status))
        return false;
    options_apply_fallbacks(&cli->options);
    return cli_open(cli) && command->run(cli);
}

static bool run(struct cli *cli, int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    bool help = !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help");
    if (help && argc > 2)
        name = argv[2];
    cli->command = command_find(name);
    if (cli->command && !help)
        return run_command(cli, argv + 1);
    if (cli->command) {
        help_command(stdout, cli->command);
    } else if (help && argc == 2) {
        help_overview(stdout);
    } else if (help && !strcmp(name, "options")) {
        help_shared_options(stdout);
    } else if (!strcmp(name, "--version")) {
        puts("nextsym " NEXTSYM_VERSION);
    } else if (argc > 1) {
        return CLI_FAIL(cli, "%s is not a command; `nextsym --help` lists them",
                        quote(span_of(name)).text);
    } else {
        help_overview(stderr);
        return CLI_FAIL(cli, "name a command");
    }
    return true;
}

int main(int argc, char **argv)
{
    // These show as failed writes, so that the model is still left in good order.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct cli cli = {.out = output_new()};
    bool ok = cli_close(&cli, run(&cli, argc, argv));
    if (!ok && cli.status.code != STATUS_OK)
        output_note(cli.out, "%s", cli.status.message);
    output_free(cli.out);
    if (cli.signal) {
        signal(cli.signal, SIG_DFL);
        raise(cli.signal);
    }
    return ok ? cli.differs : EXIT_ERROR;
}
