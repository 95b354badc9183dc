// Prints a log's `symbol<TAB>state` rows in the order of its events. In a pipe they carry no key,
// so nothing else says which event each stands for.
#pragma once

#include "client/cli/output/output.h"
#include "common/base/vocab.h"

struct held_row {
    symbol_id symbol, state;
    bool ready;
};

// Zeroed, it is empty.
struct line_order {
    struct vocab *names;
    ARRAY(struct held_row) rows;
    uint64_t first; // the order of the first of them
    size_t printed; // of them
};

// Prints the row, and any that waited for it, once all of a lower `order` have come.
void line_order_print(struct line_order *held, struct output *out, uint64_t order,
                      struct span symbol, struct span state);
void line_order_free(struct line_order *held);
