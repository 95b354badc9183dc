// Decodes a long sequence a piece at a time, with the result of the whole, so that neither the
// requests nor the replies grow with it.
#pragma once

#include "client/cli/commands/shared/whole_sequences.h"

// `piece` borrows from the sequence, and starts at its symbol `first`. The reply is that of
// `decode`.
typedef void piece_fn(struct cli *cli, const struct whole_sequence *piece, size_t first,
                      const nextsym_value *reply, void *context);

// Gives the pieces in their order. Each has at most `most` symbols.
bool decode_in_pieces(struct cli *cli, const struct whole_sequence *sequence, size_t most,
                      piece_fn *take, void *context);
