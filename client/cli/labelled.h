// Reading `symbol<TAB>state` lines, where an empty line ends a sequence.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"
#include "common/base/status.h"

// Zeroed, it is empty. The spans point into the text that was parsed.
struct pairs {
    ARRAY(struct span) symbols, labels;
    bool closes; // an empty line came after them
};

void pairs_free(struct pairs *pairs);
// How much of `text` makes one request: whole lines, up to and including an empty one. With
// `ended`, a last line needs no line end.
size_t labelled_cut(struct span text, bool ended);
// Parses what was cut. `file` and `line` are for messages.
bool labelled_parse(struct span text, const char *file, uint64_t line, struct pairs *pairs,
                    struct status *status);
