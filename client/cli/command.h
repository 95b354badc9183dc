// What a command is. commands/NAME.c defines `const struct command command_NAME`, and
// command_table.c lists it. The help, manual page and completions are made from these descriptions.
#pragma once

#include "client/cli/options.h"

struct cli;

struct command {
    const char *name;
    const char *operands; // as the usage line shows them; NULL if it takes none
    const char *summary;  // one short sentence
    const char *details;  // optional; paragraphs end in "\n\n", and are wrapped as needed
    const char *example;  // one or more lines of shell
    enum reach reach;
    const char *default_model;         // optional; it stands in for -m, unless --train is given
    bool reads_text;                   // it takes --encoding, as all that take --train do
    bool uses_hmm;                     // otherwise a throw-away model learns one only if asked
    bool chooses_states;               // it takes `--states auto`
    const struct option_spec *options; // OPTIONS(...), or NULL
    bool (*run)(struct cli *cli);      // on failure, `cli->status` says why
};

// With no command, the options that most commands share.
static inline void command_options_init(struct options *options, const struct command *command)
{
    if (command)
        options_init(options, command->options, command->reach, command->reads_text);
    else
        options_init(options, NULL, REACH_LEARNS, false);
    if (command && command->chooses_states)
        option_allow_auto(options, "states");
}
