// What a command is. commands/NAME.c defines `const struct command command_NAME`, and the build
// finds it. The help, manual page and completions are made from these descriptions.
#pragma once

#include "client/cli/options.h"

struct cli;

// Each brings the options that it needs.
enum reach {
    REACH_NOTHING,
    REACH_ENGINE, // a daemon or a state folder, but no one model
    REACH_NAMED,  // the model that -m names
    REACH_READS,  // that, which must exist, or else a throw-away one
    REACH_LEARNS, // likewise, but a missing model is created
};

struct command {
    const char *name;
    const char *operands; // as the usage line shows them; NULL if it takes none
    const char *summary;  // one short sentence
    const char *details;  // optional; paragraphs end in "\n\n", and are wrapped as needed
    const char *example;  // one or more lines of shell
    enum reach reach;
    bool reads_text;                   // it takes --encoding, as all that take --train do
    bool uses_hmm;                     // otherwise a throw-away model learns one only if asked
    const struct option_spec *options; // OPTIONS(...), or NULL
    bool (*run)(struct cli *cli);      // on failure, `cli->status` says why
};

// In order of name, and ending in NULL.
extern const struct command *const commands[];

// NULL if there is none.
const struct command *command_find(const char *name);
