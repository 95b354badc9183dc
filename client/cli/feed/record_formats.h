// The options that make a command's input a table or FASTA.
#pragma once

#include "client/cli/feed/feed_options.h"

// Refuses those that do not go together, and chooses the `tokens` of a new model.
bool record_options_check(struct options *options, struct status *status);
// Sets `format` to what they ask for, or to NULL if the input is text. Free it with `format_free`.
bool record_format_new(struct cli *cli, const struct feed *feed, const char *const *paths,
                       size_t count, struct input_format **format);
