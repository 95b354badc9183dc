// Every command there is.
#pragma once

#include "client/cli/command.h"

// In order of name, and ending in NULL.
extern const struct command *const commands[];

// NULL if there is none.
const struct command *command_find(const char *name);
