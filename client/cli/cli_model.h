// What commands do with their model, which is found, trained and created when it is first needed.
#pragma once

#include "client/cli/feed/feed_options.h"
#include "client/cli/model_setup.h"

// Finds it and checks its settings against the options, and learns --train. It may still be
// missing afterwards, but `tokens` and `hmm` are known.
bool model_find(struct cli *cli);
// The same, and `hooks` may have the `request`, `reply` and `context` of the feed of --train.
bool model_find_with(struct cli *cli, struct feed hooks);
// The same, and then creates it if need be.
bool model_open(struct cli *cli);
// Whether it is a throw-away model that neither --train nor --hmm fills.
bool model_is_blank(const struct cli *cli);
// Fails, with advice, if it is.
bool model_check_filled(struct cli *cli);
// Comes before `cli_put_context`. An operand with spaces is one symbol if the model has learned it
// as one, as it may have from a table. With a table, it notes those that are unknown.
bool model_check_operands(struct cli *cli);

// Begins a request, with the model and the options that are fields of `op`. If the op takes a model
// that has not been opened, this opens it. Add more with nextsym_put_*(cli->client, ...), or pack
// them into the map that is returned. A failure shows in `cli_call` or `cli_send`.
struct map *cli_begin(struct cli *cli, enum op op);

// The files that the command names, or else "-" for standard input.
const char *const *operand_paths(const struct cli *cli, size_t *count);
// Sends those files to the model, as `feed_logs` does.
bool feed_operands(struct cli *cli, struct feed *feed);
