// Splitting a program's command line into options and operands.
#pragma once

#include "common/base/mem.h"
#include "common/base/status.h"

enum option_form {
    OPTION_VALUE,   // --name VALUE
    OPTION_FLAG,    // --name
    OPTION_SWITCH,  // a flag that can also be --no-name, --name=true or --name=false
    OPTION_BOOLEAN, // a switch that also takes a `true` or `false` that follows it
};

struct option_syntax {
    const char *name;
    enum option_form form;
    char letter; // 0 if it has none
};

// One use of an option.
struct argument {
    size_t index; // in the syntax
    const char *name;
    const char *value; // "true" or "false" for an option that was given without one
};

// It points into `argv`, and to the names in the syntax.
struct arguments {
    ARRAY(struct argument) options; // in the order given
    char **operands;                // ends in NULL
    size_t operand_count;
};

// `argv` ends in NULL, and is reordered; its first item is skipped. An error points to
// "`program` --help". Free the result even then. It uses getopt's globals, so one thread at a time.
bool arguments_parse(struct arguments *arguments, const char *program, char **argv,
                     const struct option_syntax *syntax, size_t count, struct status *status);
void arguments_free(struct arguments *arguments);
// The last value that the option was given, or else `fallback`.
const char *arguments_value(const struct arguments *arguments, const char *name,
                            const char *fallback);
