// Looking up and creating a command's model. Commands use cli_model.h, which also trains it.
#pragma once

#include "client/cli/cli.h"
#include "client/cli/reader/reader.h"

// Checks its settings against the options. It may be missing, but `tokens` and `hmm` are known.
bool model_look_up(struct cli *cli);

// These need `model_look_up` first.
bool model_create_if_missing(struct cli *cli);
// Whether it is a given HMM of characters, under which a line end is impossible.
bool model_lacks_line_end(struct cli *cli);
// The format of the input that it learns from.
const struct input_format *model_input_format(const struct cli *cli);
