// Decides which shell commands may be learned and offered. docs/shell.md lists the rules.
#pragma once

#include "common/base/span.h"

enum { MAX_COMMAND_BYTES = 4096 };

enum command_verdict {
    COMMAND_ORDINARY,
    COMMAND_PRIVATE,     // it starts with a space, or may hold a secret
    COMMAND_UNPRINTABLE, // it is not one line of printable UTF-8, within MAX_COMMAND_BYTES
};

// It serves one thread at a time.
struct command_filter;

struct command_filter *command_filter_new(void);
void command_filter_free(struct command_filter *filter);
size_t command_filter_bytes(const struct command_filter *filter);

enum command_verdict command_judge(struct command_filter *filter, struct span command);
