// Cuts input into whole sequences with the model's tokenizer, for the ops that take symbols.
#pragma once

#include "client/cli/cli_model.h"

#define MISSING_OPTION                                                                             \
    TEXT_OPTION("missing", "SYMBOL", "Take this symbol, such as ?, as a missing observation.")

struct gathered {
    const char *file;
    uint64_t line;       // where it starts
    size_t count;        // of its symbols
    struct packer items; // they, end to end, with nil for the one that --missing names
};

// Learns nothing. `take` may make requests; returning false stops the input. So does a
// sequence, as soon as it has more than `most` symbols.
bool gather_operands(struct cli *cli, size_t most,
                     bool (*take)(struct cli *cli, const struct gathered *sequence, void *context),
                     void *context);
// Packs its symbols as an array.
void gathered_pack(const struct gathered *sequence, struct packer *packer);
// Sends it to `score` or `decode`, with the options of `observe` that those share.
const nextsym_value *gathered_ask(struct cli *cli, enum op op, const struct gathered *sequence);
