// The actions of `hook` that have a file of their own, and what they share.
#pragma once

#include "client/cli/cli.h"
#include "common/shell/command_filter.h"

// Makes a command one line if only backslashes broke it, drops the blanks at its end, and judges
// it.
enum command_verdict command_prepare(struct command_filter *filter, byte_array *command);
// Finds the model, which may be missing, but must not be of another kind than `lines`.
bool hook_find_model(struct cli *cli);
// Adds the folder, as a `place`, to the request that was begun.
void hook_put_place(struct cli *cli, const char *folder);
// A descriptor that is readable once the process has ended; negative if it has already.
int process_open(long id);
void process_await(long id, int milliseconds);
// Sets `commands` to an array of them, or to NULL if there are none. `after` is a process that may
// still be learning the last command.
bool hook_suggest(struct cli *cli, long after, const char *folder, struct span typed,
                  const nextsym_value **commands);

// Learns the history files, as far as the model does not know them already.
bool history_import(struct cli *cli, char *const *paths);
// Answers on a socket at this path, until the process `shell` ends.
bool suggestions_serve(struct cli *cli, const char *path, long shell);
