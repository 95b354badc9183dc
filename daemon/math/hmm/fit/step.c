#include "daemon/math/hmm/fit.h"

#include <math.h>

#include "common/base/cancel.h"
#include "daemon/math/hmm/derived.h"
#include "daemon/math/hmm/expectation.h"

// One step's work. `prepare` sets up what its family needs.
struct step {
    struct hmm_table *table;
    struct sequences sequences;
    struct expectation sums;
    double *rows;
    id_array buffer;
    struct densities *densities;
};

// All that a step does differently for symbols and for numbers.
struct emission_ops {
    void (*prepare)(struct step *step);
    struct evidence (*evidence)(struct step *step, size_t from, size_t length);
    void (*maximise)(const struct step *step);
    // No probability of the chain falls below this, unless it was 0.
    double least_move;
};

// The table's rows and one more, of ones, for a missing observation.
static void prepare_symbols(struct step *step)
{
    const struct hmm_table *table = step->table;
    const struct hmm *hmm = table->chain;
    size_t cells = ((size_t)table->symbols + 1) * hmm->stride;
    step->sums.emission = hmm_rows_new(hmm->states, (size_t)table->symbols + 2);
    step->rows = hmm_rows_new(hmm->states, (size_t)table->symbols + 2);
    memcpy(step->rows, table->emission, cells * sizeof *step->rows);
    for (size_t i = 0; i < hmm->states; i++)
        step->rows[cells + i] = 1;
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

static struct evidence symbol_evidence(struct step *step, size_t from, size_t length)
{
    const struct sequences *all = &step->sequences;
    uint32_t symbols = step->table->symbols;
    const uint32_t *index = all->letters
                                ? row_numbers(all->symbols, LETTER_CODES, symbols, &step->buffer)
                                : row_numbers(all->symbols + from, length, symbols, &step->buffer);
    return (struct evidence){step->rows, (size_t)symbols + 2, index, .length = length};
}

// Missing observations, in the last row of the counts, say nothing of what a state emits.
static void maximise_symbols(const struct step *step)
{
    struct hmm_table *table = step->table;
    const double *counts = step->sums.emission;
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

static void prepare_numbers(struct step *step)
{
    const struct hmm_table *table = step->table;
    step->densities = hmm_densities(table, table->width);
    step->sums.moments =
        mem_new((size_t)table->chain->states * table->width, sizeof(struct moment));
}

static struct evidence number_evidence(struct step *step, size_t from, size_t length)
{
    return (struct evidence){step->sequences.numbers + from * step->table->width, .length = length,
                             .densities = step->densities};
}

static void maximise_numbers(const struct step *step)
{
    struct hmm_table *table = step->table;
    for (size_t at = 0; at < (size_t)table->chain->states * table->width; at++) {
        double least = step->sequences.least_variances[at % table->width];
        if (step->sums.moments[at].weight > KERNEL_FLOOR)
            table->distributions[at] =
                table->family->nearest(moment_distribution(step->sums.moments[at], least));
    }
}

// Between states that are far apart, an expected move underflows to 0 at once, and could never come
// back. The floor also keeps the work in the fast kernels.
static const struct emission_ops symbol_ops = {prepare_symbols, symbol_evidence, maximise_symbols,
                                               0},
                                 number_ops = {prepare_numbers, number_evidence, maximise_numbers,
                                               1e-30};

static double expect_all(struct step *step, const struct emission_ops *ops, size_t *impossible)
{
    const struct sequences sequences = step->sequences;
    struct smoother *smoother = smoother_new(step->table->chain->states);
    double log_prob = 0;
    for (size_t i = 0, from = 0; i < sequences.count; from = sequences.ends[i++]) {
        struct stretch stretch = {ops->evidence(step, from, sequences.ends[i] - from), NULL, true};
        log_prob +=
            smoother_expect_letters(smoother, step->table->chain, stretch,
                                    sequences.letters ? sequences.letters[i] : NULL, step->sums);
        if (log_prob == -INFINITY || cancel_requested()) {
            *impossible = i;
            log_prob = -INFINITY;
            break;
        }
    }
    smoother_free(smoother);
    return log_prob;
}

static void set_move(double *p, double share, double least)
{
    *p = *p > 0 ? MAX(share, least) : share;
}

static void maximise_chain(struct hmm *hmm, struct expectation sums, double least)
{
    bool started = row_normalise(sums.start, hmm->states) > 0;
    for (size_t i = 0; i < hmm->states; i++) {
        const double *moves = sums.transition + i * hmm->stride;
        double total = row_sum(moves, hmm->states) + sums.end[i];
        for (size_t j = 0; total > 0 && j < hmm->states; j++)
            set_move(&hmm->transition[i * hmm->stride + j], moves[j] / total, least);
        if (total > 0 && hmm->end)
            set_move(&hmm->end[i], sums.end[i] / total, least);
        if (started)
            set_move(&hmm->start[i], sums.start[i], least);
    }
    hmm_seal(hmm);
}

static void measure_shares(const struct hmm *hmm, struct expectation sums, double *shares)
{
    for (size_t j = 0; j < hmm->states; j++) {
        shares[j] = sums.start[j];
        for (size_t i = 0; i < hmm->states; i++)
            shares[j] += sums.transition[i * hmm->stride + j];
    }
    row_normalise(shares, hmm->states);
}

double hmm_fit_step(struct hmm_table *table, struct sequences sequences, size_t *impossible,
                    double *shares)
{
    const struct emission_ops *ops = table->family ? &number_ops : &symbol_ops;
    size_t stride = table->chain->stride;
    double *moves = hmm_rows_new(table->chain->states, 2 + (size_t)table->chain->states);
    struct step step = {
        table, sequences,
        .sums = {.start = moves, .end = moves + stride, .transition = moves + 2 * stride}};
    ops->prepare(&step);
    double log_prob = expect_all(&step, ops, impossible);
    if (log_prob > -INFINITY) {
        if (shares)
            measure_shares(table->chain, step.sums, shares);
        maximise_chain(table->chain, step.sums, ops->least_move);
        ops->maximise(&step);
    }
    free(moves);
    free(step.sums.emission);
    free(step.sums.moments);
    free(step.rows);
    free(step.densities);
    ARRAY_FREE(step.buffer);
    return log_prob;
}
