// Predicts how a command goes on, up to the end of a word, from earlier commands.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

// Earlier commands, the most telling first. Zeroed, it is empty.
struct examples {
    byte_array text;
    ARRAY(struct example {
        uint32_t end; // in `text`
        float weight;
    }) list;
};

void examples_add(struct examples *examples, struct span command, double weight);
struct span examples_text(const struct examples *examples, size_t index);
void examples_free(struct examples *examples);

struct continuation {
    struct span text; // within the examples; empty for the end of the command
    double p;         // that this is the rest of the word
    double gain;      // grows with the keys that it is expected to save
    uint32_t example; // the first that has it
};
typedef ARRAY(struct continuation) continuation_array;

// Replaces `out` with the ways to go on, in the order of the keys that each is expected to save.
void next_word(const struct examples *examples, struct span typed, continuation_array *out);
