// Cuts input into whole sequences with the model's tokenizer, for the ops that take symbols.
#pragma once

#include "client/cli/cli_model.h"

#define MISSING_OPTION                                                                             \
    TEXT_OPTION("missing", "SYMBOL", "Take this symbol, such as ?, as a missing observation.")

struct whole_sequence {
    const char *file;
    uint64_t line;       // where it starts
    size_t count;        // of its symbols
    struct packer items; // the packed symbols, with nil for the one that --missing names
};

// Learns nothing. `take` may make requests; returning false stops the input. So does a
// sequence, as soon as it has more than `most` symbols.
bool whole_sequences_read(struct cli *cli, size_t most,
                          bool (*take)(struct cli *cli, const struct whole_sequence *sequence,
                                       void *context),
                          void *context);
// Packs its symbols as an array.
void whole_sequence_pack(const struct whole_sequence *sequence, struct packer *packer);
// Sends it to `score` or `decode`, with the options of `observe` that those share.
const nextsym_value *whole_sequence_call(struct cli *cli, enum op op,
                                         const struct whole_sequence *sequence);
