// Cuts input into whole sequences with the model's tokenizer, for the ops that take symbols.
#pragma once

#include "client/cli/cli_model.h"

#define MISSING_OPTION                                                                             \
    TEXT_OPTION("missing", "SYMBOL", "Take this symbol, such as ?, as a missing observation.")

struct whole_sequence {
    const char *file;
    byte_array key;        // empty if it has none
    uint64_t number;       // from 1
    uint64_t line;         // where it starts
    size_t count;          // of its symbols
    struct packer items;   // the packed symbols, with nil for the one that --missing names
    bool has_letters;      // of FASTA: `items` has just their bytes, with NUL for a missing one
    char missing_letter;   // what that stands for
    uint32_t width;        // unless 0, `items` has just rows of so many doubles
    ARRAY(uint32_t) lines; // of each symbol, if they are kept
};

// It may make requests. Returning false stops the input.
typedef bool whole_take_fn(struct cli *cli, const struct whole_sequence *sequence, void *context);

struct whole_options {
    size_t most; // a sequence stops the input as soon as it has more symbols
    whole_take_fn *take;
    void *context;
    bool keeps_lines;
    bool counts_only; // no HMM will see it, so it can have no missing observations
};

// These learn nothing.
bool whole_sequences_read_with(struct cli *cli, struct whole_options options);
bool whole_sequences_read(struct cli *cli, size_t most, whole_take_fn *take, void *context);
// The observation at a byte of `items`, which moves past it. It lasts until `zone` is used again.
struct record whole_sequence_next(const struct whole_sequence *sequence, size_t *offset,
                                  msgpack_zone *zone, double room[MAX_WIDTH]);
// Packs its symbols as an array.
void whole_sequence_pack(const struct whole_sequence *sequence, struct packer *packer);
// Sends it to `score` or `decode`, with the options of `observe` that those share.
const nextsym_value *whole_sequence_call(struct cli *cli, enum op op,
                                         const struct whole_sequence *sequence);
// The same in two halves, between which the request may get more fields.
void whole_sequence_begin(struct cli *cli, enum op op, const struct whole_sequence *sequence);
const nextsym_value *whole_sequence_send(struct cli *cli, const struct whole_sequence *sequence);
