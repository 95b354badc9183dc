#include "client/cli/commands/decode/line_order.h"

void line_order_print(struct line_order *held, struct output *out, uint64_t order,
                      struct span symbol, struct span state)
{
    if (!held->names)
        held->names = vocab_new();
    size_t at = (size_t)(order - held->first);
    ARRAY_EXTEND(held->rows, at + 1);
    held->rows.items[at] =
        (struct held_row){vocab_add(held->names, symbol), vocab_add(held->names, state), true};
    for (; held->printed < held->rows.count && held->rows.items[held->printed].ready;
         held->printed++) {
        row_text(out, "symbol", vocab_text(held->names, held->rows.items[held->printed].symbol));
        row_text(out, "state", vocab_text(held->names, held->rows.items[held->printed].state));
        row_end(out);
    }
    if (2 * held->printed < held->rows.count)
        return;
    ARRAY_DROP(held->rows, held->printed);
    held->first += held->printed;
    held->printed = 0;
}

void line_order_free(struct line_order *held)
{
    vocab_free(held->names);
    ARRAY_FREE(held->rows);
}
