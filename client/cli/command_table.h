// Every command there is.
#pragma once

#include "client/cli/command.h"

struct command_group {
    const char *heading;
    const struct command *const *commands; // ends in NULL
};

// As the help shows them, the everyday ones first. It ends at one with no heading.
extern const struct command_group command_groups[];
// The same commands in one list, which ends in NULL.
extern const struct command *const commands[];

// NULL if there is none.
const struct command *command_find(const char *name);
