#include <errno.h> // program_invocation_name

#include "client/cli/cli.h"

// Follows the definition of __nextsym_run, and is read by both shells. Text goes through a pipe
// from the shell's own printf, so that it is never among a process's arguments.
static const char common_script[] =
    "\n"
    "# In a subshell, which keeps $! and the list of jobs as they were. A command that has a\n"
    "# secret forgotten may spell it out, so it is skipped too.\n"
    "__nextsym_learn() {\n"
    "    __nextsym_offers=\n"
    "    case $1 in '' | [[:space:]]* | *nextsym*forget*) return 0 ;; esac\n"
    "    __nextsym_job=$(\n"
    "        exec 3>&1 >/dev/null 2>&1\n"
    "        { builtin printf %s \"$1\" | __nextsym_run learn --timeout 5; } 3>&- &\n"
    "        builtin printf %s \"$!\" >&3\n"
    "    )\n"
    "}\n"
    "\n"
    "# Sets __nextsym_line to the likeliest command that starts with $1 or, if $1 is the last\n"
    "# offer, to the next likeliest. Fails if there is none.\n"
    "__nextsym_offer() {\n"
    "    if [ -z \"${__nextsym_offers-}\" ] || [ \"$1\" != \"${__nextsym_line-}\" ]; then\n"
    "        __nextsym_offers=$(builtin printf %s \"$1\" |\n"
    "            __nextsym_run suggest --timeout 0.5 2>/dev/null || :)\n"
    "        [ -n \"$__nextsym_offers\" ] || return 1\n"
    "        __nextsym_offers+=$'\\n'$1$'\\n'\n"
    "    fi\n"
    "    __nextsym_line=${__nextsym_offers%%$'\\n'*}\n"
    "    __nextsym_offers=${__nextsym_offers#*$'\\n'}$__nextsym_line$'\\n'\n"
    "}\n"
    "\n";

static const char bash_script[] =
    "# A command is new if the shell's count of commands and its last history entry have both\n"
    "# changed. So what the history leaves out is not learned.\n"
    "__nextsym_prompt() {\n"
    "    local status=$? number='\\#' entry\n"
    "    number=${number@P}\n"
    "    entry=$(HISTTIMEFORMAT='' builtin history 1)\n"
    "    if [ \"$number\" != \"${__nextsym_number-$number}\" ] &&\n"
    "        [ \"$entry\" != \"$__nextsym_entry\" ]; then\n"
    "        __nextsym_learn \"${entry#*[0-9][ *] }\"\n"
    "    fi\n"
    "    __nextsym_number=$number __nextsym_entry=$entry\n"
    "    return \"$status\"\n"
    "}\n"
    "\n"
    "__nextsym_key() {\n"
    "    __nextsym_offer \"$READLINE_LINE\" || return 0\n"
    "    READLINE_LINE=$__nextsym_line READLINE_POINT=${#__nextsym_line}\n"
    "}\n"
    "\n"
    "if [[ $- == *i* && ${PROMPT_COMMAND[*]-} != *__nextsym_prompt* ]]; then\n"
    "    PROMPT_COMMAND=__nextsym_prompt$'\\n'${PROMPT_COMMAND-}\n"
    "    bind -m emacs -x '\"\\en\": __nextsym_key' 2>/dev/null\n"
    "    bind -m vi-insert -x '\"\\en\": __nextsym_key' 2>/dev/null\n"
    "fi\n";

static const char zsh_script[] =
    "# This hook gets the line as it was typed, with any space in front.\n"
    "__nextsym_history() {\n"
    "    local line=${1%$'\\n'}\n"
    "    [[ -n ${HISTORY_IGNORE-} && $line == ${~HISTORY_IGNORE} ]] || __nextsym_learn \"$line\"\n"
    "    return 0\n"
    "}\n"
    "\n"
    "__nextsym_key() {\n"
    "    __nextsym_offer \"$BUFFER\" || return\n"
    "    BUFFER=$__nextsym_line\n"
    "    CURSOR=${#BUFFER}\n"
    "}\n"
    "\n"
    "if [[ -o interactive ]]; then\n"
    "    autoload -Uz add-zsh-hook\n"
    "    add-zsh-hook zshaddhistory __nextsym_history\n"
    "    zle -N nextsym-suggest __nextsym_key\n"
    "    bindkey -M emacs '\\en' nextsym-suggest\n"
    "    bindkey -M viins '\\en' nextsym-suggest\n"
    "fi\n";

// As one word, which the shell takes literally.
static void print_word(struct output *out, const char *text)
{
    output_raw(out, span_of(" \""));
    for (; *text; text++)
        output_printf(out, "%s%c", strchr("\"$`\\", *text) ? "\\" : "", *text);
    output_raw(out, span_of("\""));
}

static void print_runner(struct cli *cli)
{
    // If it was found on the PATH, the hook finds it there too, and so survives an upgrade that
    // moves it.
    char *path =
        strchr(program_invocation_name, '/') ? realpath(program_invocation_name, NULL) : NULL;
    output_raw(cli->out, span_of("__nextsym_run() {\n    command"));
    print_word(cli->out, path ? path : program_invocation_name);
    free(path);
    output_raw(cli->out, span_of(" hook --model"));
    print_word(cli->out, option_text(&cli->options, "model"));
    if (option_given(&cli->options, "connect")) {
        output_raw(cli->out, span_of(" --connect"));
        print_word(cli->out, option_text(&cli->options, "connect"));
    }
    output_raw(cli->out, span_of(" \\\n        --stream \"shell-$$\" "
                                 "--after \"${__nextsym_job:-0}\" \"$@\"\n}\n"));
}

static bool run(struct cli *cli)
{
    const char *shell = cli->options.operand_count == 1 ? cli->options.operands[0] : "";
    bool bash = strcmp(shell, "bash") == 0;
    if (!bash && strcmp(shell, "zsh") != 0)
        return CLI_FAIL(cli, "name the shell: `nextsym init bash` or `nextsym init zsh`");
    option_default(&cli->options, "model", "shell");
    output_printf(cli->out,
                  "# Learns each command, and offers the likely next one on Alt-N.\n"
                  "# In ~/.%src: eval \"$(nextsym init %s)\"\n\n",
                  shell, shell);
    print_runner(cli);
    output_raw(cli->out, span_of(common_script));
    output_raw(cli->out, span_of(bash ? bash_script : zsh_script));
    return true;
}

const struct command command_init = {
    .name = "init",
    .operands = "bash|zsh",
    .summary = "Print a shell hook that learns your commands and suggests the next.",
    .details =
        "Alt-N puts the likeliest command that starts with what you have typed on the line, and "
        "pressing it again gives the next likeliest. Nothing runs until you press Enter.\n\n"
        "A command that starts with a space is not learned. Learning runs in the background, so "
        "the "
        "prompt never waits for the daemon.",
    .example = "eval \"$(nextsym init bash)\"\n"
               "eval \"$(nextsym init zsh -m work)\"",
    .reach = REACH_NOTHING,
    .options = OPTIONS(OWN_OPTION("model", NAME, .letter = 'm', .value = "MODEL",
                                  .help = "The model of commands. Default: shell."),
                       TEXT_OPTION("connect", "ENDPOINT",
                                   "The daemon: otherwise $NEXTSYM_ENDPOINT, or else the user's "
                                   "socket.")),
    .run = run,
};
