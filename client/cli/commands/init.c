#include <errno.h> // program_invocation_name

#include "client/cli/cli.h"
#include "generated/shell_scripts.h"

// Each script follows a list, __nextsym_command, of the words that start `nextsym hook`.
static const struct shell {
    const char *name, *usage, *list_start, *list_end, *scripts[2];
} shells[] = {
    {"bash",
     "~/.bashrc: eval \"$(nextsym init bash)\"",
     "__nextsym_command=(",
     " )",
     {common_sh, bash_sh}},
    {"zsh",
     "~/.zshrc: eval \"$(nextsym init zsh)\"",
     "__nextsym_command=(",
     " )",
     {common_sh, zsh_zsh}},
    {"fish",
     "~/.config/fish/config.fish: nextsym init fish | source",
     "set -g __nextsym_command",
     "",
     {fish_fish, ""}},
};

// As one word, which each of the shells takes literally.
static void print_word(struct output *out, const char *text)
{
    output_raw(out, span_of(" '"));
    for (; *text; text++)
        output_printf(out, *text == '\'' || *text == '\\' ? "'\\%c'" : "%c", *text);
    output_raw(out, span_of("'"));
}

static void print_command(struct cli *cli)
{
    // If it was found on the PATH, the hook finds it there too, and so survives an upgrade that
    // moves it.
    char *path =
        strchr(program_invocation_name, '/') ? realpath(program_invocation_name, NULL) : NULL;
    print_word(cli->out, path ? path : program_invocation_name);
    free(path);
    output_raw(cli->out, span_of(" hook --model"));
    print_word(cli->out, option_text(&cli->options, "model"));
    if (option_given(&cli->options, "connect")) {
        output_raw(cli->out, span_of(" --connect"));
        print_word(cli->out, option_text(&cli->options, "connect"));
    }
}

static bool run(struct cli *cli)
{
    const char *name = cli->options.operand_count == 1 ? cli->options.operands[0] : "";
    const struct shell *shell = shells;
    while (strcmp(shell->name, name) != 0)
        if (++shell == shells + COUNT_OF(shells))
            return CLI_FAIL(cli, "name the shell: `nextsym init bash`, or zsh or fish");
    output_printf(cli->out,
                  "# Learns each command, and offers the likely next one on Alt-N.\n# In %s\n\n%s",
                  shell->usage, shell->list_start);
    print_command(cli);
    output_printf(cli->out, "%s\n\n%s\n%s", shell->list_end, shell->scripts[0], shell->scripts[1]);
    return true;
}

const struct command command_init = {
    .name = "init",
    .operands = "bash|zsh|fish",
    .summary = "Set up command suggestions in bash, zsh or fish.",
    .details = "Prints a hook for the shell's start-up file, which learns your commands in the "
               "daemon. Alt-N then puts the likeliest command that starts with what you have "
               "typed on the line; press it again for the next. With zsh-autosuggestions, it "
               "shows in grey as you type. Nothing runs until you press Enter.\n\n"
               "A command that starts with a space, or looks as if it holds a secret, is not "
               "learned. Learning runs in the background, so the prompt never waits.",
    .example = "eval \"$(nextsym init bash)\"\n"
               "eval \"$(nextsym init zsh -m work)\"\n"
               "nextsym init fish | source",
    .reach = REACH_NOTHING,
    .options = OPTIONS(OWN_OPTION("model", NAME, .letter = 'm', .value = "MODEL",
                                  .fallback = "shell", .help = "The model of commands."),
                       TEXT_OPTION("connect", "ENDPOINT", CONNECT_HELP)),
    .run = run,
};
