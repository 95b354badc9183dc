#include "daemon/math/hmm/fit.h"

#include <math.h>

#include "daemon/math/hmm/derived.h"
#include "daemon/math/hmm/expectation.h"

// The table's rows and one more, of ones, for a missing observation.
static double *rows_with_missing(const struct hmm_table *table)
{
    const struct hmm *hmm = table->chain;
    size_t cells = ((size_t)table->symbols + 1) * hmm->stride;
    double *rows = hmm_rows_new(hmm->states, (size_t)table->symbols + 2);
    memcpy(rows, table->emission, cells * sizeof *rows);
    for (size_t i = 0; i < hmm->states; i++)
        rows[cells + i] = 1;
    return rows;
}

// The symbols as numbers of those rows. `buffer` holds them if they differ.
static const uint32_t *row_numbers(const symbol_id *symbols, size_t count, uint32_t unknown_row,
                                   id_array *buffer)
{
    uint32_t reserved = 0;
    for (size_t t = 0; t < count; t++)
        reserved |= symbols[t] > unknown_row;
    if (!reserved)
        return symbols;
    ARRAY_RESERVE(*buffer, count);
    for (size_t t = 0; t < count; t++)
        buffer->items[t] =
            symbols[t] == SYMBOL_MISSING ? unknown_row + 1 : MIN(symbols[t], unknown_row);
    return buffer->items;
}

static double expect_all(const struct hmm_table *table, struct sequences sequences,
                         struct expectation sums, size_t *impossible)
{
    struct smoother *smoother = smoother_new(table->chain->states);
    double *rows = rows_with_missing(table), log_prob = 0;
    id_array buffer = {0};
    for (size_t i = 0, from = 0; i < sequences.count; from = sequences.ends[i++]) {
        size_t length = sequences.ends[i] - from;
        struct evidence evidence = {
            rows, (size_t)table->symbols + 2,
            row_numbers(sequences.symbols + from, length, table->symbols, &buffer), length};
        log_prob +=
            smoother_expect(smoother, table->chain, (struct stretch){evidence, NULL, true}, sums);
        if (log_prob == -INFINITY) {
            *impossible = i;
            break;
        }
    }
    ARRAY_FREE(buffer);
    free(rows);
    smoother_free(smoother);
    return log_prob;
}

static void maximise_chain(struct hmm *hmm, struct expectation sums)
{
    if (row_normalise(sums.start, hmm->states) > 0)
        memcpy(hmm->start, sums.start, hmm->states * sizeof(double));
    for (size_t i = 0; i < hmm->states; i++) {
        const double *moves = sums.transition + i * hmm->stride;
        double total = row_sum(moves, hmm->states) + sums.end[i];
        for (size_t j = 0; total > 0 && j < hmm->states; j++)
            hmm->transition[i * hmm->stride + j] = moves[j] / total;
        if (total > 0 && hmm->end)
            hmm->end[i] = sums.end[i] / total;
    }
    hmm_seal(hmm);
}

// Missing observations, in the last row of the counts, say nothing of what a state emits.
static void maximise_emissions(struct hmm_table *table, const double *counts)
{
    size_t states = table->chain->states, stride = table->chain->stride;
    HMM_ROW(totals);
    memset(totals, 0, states * sizeof *totals);
    for (size_t k = 0; k <= table->symbols; k++)
        for (size_t i = 0; i < states; i++)
            totals[i] += counts[k * stride + i];
    for (size_t k = 0; k <= table->symbols; k++)
        for (size_t i = 0; i < states; i++)
            if (totals[i] > 0)
                table->emission[k * stride + i] = counts[k * stride + i] / totals[i];
}

double hmm_fit_step(struct hmm_table *table, struct sequences sequences, size_t *impossible)
{
    size_t states = table->chain->states, stride = table->chain->stride;
    double *rows = hmm_rows_new(table->chain->states, 2 + states + table->symbols + 2);
    struct expectation sums = {.start = rows,
                               .end = rows + stride,
                               .transition = rows + 2 * stride,
                               .emission = rows + (2 + states) * stride};
    double log_prob = expect_all(table, sequences, sums, impossible);
    if (log_prob > -INFINITY) {
        maximise_chain(table->chain, sums);
        maximise_emissions(table, sums.emission);
    }
    free(rows);
    return log_prob;
}
