#include "client/cli/command_table.h"

// clang-format off
#define COMMANDS(GROUP, X)                                                                         \
    GROUP("Watching logs", X(watch) X(diff) X(templates) X(alerts))                                \
    GROUP("Predicting sequences", X(predict) X(learn) X(score) X(generate) X(chain))               \
    GROUP("Finding hidden states", X(fit) X(decode) X(parameters))                                 \
    GROUP("Completing as you type", X(init) X(hook) X(type))                                       \
    GROUP("Inspecting models", X(list) X(info) X(counts) X(tokenize))                              \
    GROUP("Managing models", X(create) X(forget) X(drop) X(export) X(import) X(merge))             \
    GROUP("Running the daemon", X(top) X(stats) X(ping) X(subscribe) X(keygen) X(salvage))
// clang-format on

#define DECLARE(name) extern const struct command command_##name;
#define ADDRESS(name) &command_##name,
#define MEMBERS(heading, ...) __VA_ARGS__
#define GROUP(heading, ...) {heading, (const struct command *const[]){__VA_ARGS__ NULL}},

COMMANDS(MEMBERS, DECLARE)

const struct command_group command_groups[] = {COMMANDS(GROUP, ADDRESS){0}};
const struct command *const commands[] = {COMMANDS(MEMBERS, ADDRESS) NULL};

const struct command *command_find(const char *name)
{
    const struct command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
