#include "daemon/math/hmm/fit.h"

static size_t sequence_at(struct sequences sequences, size_t position)
{
    size_t low = 0;
    for (size_t high = sequences.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (sequences.ends[middle] <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void sequences_read(struct sequences sequences, size_t from, size_t length, symbol_id *symbols)
{
    if (!sequences.letters) {
        mem_move(symbols, sequences.symbols + from, length * sizeof *symbols);
        return;
    }
    for (size_t i = sequence_at(sequences, from), at = from; at < from + length; i++) {
        size_t start = i ? sequences.ends[i - 1] : 0;
        for (; at < MIN(sequences.ends[i], from + length); at++)
            *symbols++ = sequences.symbols[(size_t)sequences.letters[i][at - start]];
    }
}
