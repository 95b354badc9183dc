// Baum-Welch over whole sequences, on any thread.
#pragma once

#include "daemon/math/hmm/hmm.h"

enum { LETTER_CODES = 128 };

// Sequences laid end to end, none of them empty.
struct sequences {
    const symbol_id *symbols; // rows of the table, or SYMBOL_MISSING
    const size_t *ends;       // the offset at which each one stops
    size_t count;

    // For a table of numbers, instead of `symbols`: a vector for each position, and the least
    // variance of each column.
    const double *numbers, *least_variances;

    // Or a byte for each position: where each sequence's are. `symbols` then has the row of each of
    // the LETTER_CODES.
    const char *const *letters;
};

// Copies the rows of the positions from `from` on, which may be of several sequences.
void sequences_read(struct sequences sequences, size_t from, size_t length, symbol_id *symbols);

static inline size_t sequences_length(struct sequences sequences)
{
    return sequences.count ? sequences.ends[sequences.count - 1] : 0;
}

// One step of plain maximum likelihood, in place. Returns the log likelihood before it. If that is
// -INFINITY, the table is unchanged and `impossible` is the first sequence with no path. A state
// that is never visited keeps its rows. Unless `shares` is NULL, it gets each state's share of the
// positions.
double hmm_fit_step(struct hmm_table *table, struct sequences sequences, size_t *impossible,
                    double *shares);
