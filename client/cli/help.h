// --help, and the pieces of it that the manual shares.
#pragma once

#include <stdio.h>

#include "client/cli/command.h"

struct phrase {
    char text[512];
};

// As in "-m, --model MODEL".
struct phrase choice_usage(const struct choice *choice);
// The help, with the choices and the default.
struct phrase choice_help(const struct choice *choice);
// A field's default as it is typed; empty if it has no fixed one.
struct phrase param_default(const struct param *param);

// The heading of a group of shared options.
const char *option_group_title(enum option_group group);

void help_overview(FILE *file);
void help_shared_options(FILE *file);
void help_command(FILE *file, const struct command *command);
