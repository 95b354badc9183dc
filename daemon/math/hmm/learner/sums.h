// An HMM's sufficient statistics: expected counts, in which old symbols fade.
#pragma once

#include "daemon/math/hmm/hmm.h"
#include "daemon/math/hmm/learner/history.h"
#include "daemon/math/hmm/moments.h"

// The rows of `moves` that follow the row of each state.
enum { ROW_STARTS, ROW_ENDS, ROW_EMITTED, EXTRA_ROWS };

// Rather than shrink every old count, new ones grow: one symbol now counts `unit`. So an update
// touches only the symbols that it saw.
struct sums {
    uint32_t states, stride;
    double unit;
    double *moves;                // transitions, then the extra rows; the last totals `emitted`
    ARRAY(float) emitted;         // `states` counts for each symbol
    ARRAY(struct moment) moments; // of numbers: one for each column of each state, or none yet
};

// What the E-step found in a batch, in rows from `hmm_rows_new`.
struct expected_counts {
    const struct minibatch *batch;
    double *moves;   // as in `struct sums`
    double *emitted; // a row for each distinct symbol
    const struct moment *moments;
    size_t moment_count;
    double log_prob;
};

void sums_init(struct sums *sums, uint32_t states);
void sums_release(struct sums *sums);

static inline double *sums_moves(const struct sums *sums, uint32_t state)
{
    return sums->moves + (size_t)state * sums->stride;
}

static inline double *sums_extra(const struct sums *sums, uint32_t row)
{
    return sums_moves(sums, sums->states + row);
}

static inline symbol_id sums_symbols(const struct sums *sums)
{
    return (symbol_id)(sums->emitted.count / sums->states);
}

// A symbol's counts, or NULL if it is past the last that has any.
static inline float *sums_row(const struct sums *sums, symbol_id id)
{
    size_t offset = (size_t)id * sums->states;
    return offset < sums->emitted.count ? sums->emitted.items + offset : NULL;
}

// In which one number has the weight 1.
static inline struct moment sums_moment(const struct sums *sums, size_t at)
{
    return at < sums->moments.count ? moment_scaled(sums->moments.items[at], 1 / sums->unit)
                                    : (struct moment){0};
}

// How many symbols the counts are worth.
double sums_mass(const struct sums *sums);
// The share of symbols whose state is that of the one before.
double sums_stay(const struct sums *sums);
// Fades the counts until they are worth at most `mass`, which is positive.
void sums_limit(struct sums *sums, double mass);
// Adds to a symbol's count for each state.
void sums_add_symbol(struct sums *sums, symbol_id id, const double *counts);
// One step of stepwise EM, after which the counts are worth about `memory` at most.
void sums_add(struct sums *sums, struct expected_counts expected_counts, double memory);

// State i takes the place of state `sources[i]`.
void sums_permute(struct sums *sums, const uint32_t *sources);
void sums_renumber(struct sums *sums, struct symbol_map map);

size_t sums_bytes(const struct sums *sums);
void sums_save(const struct sums *sums, struct writer *writer);
// Into sums that are new.
void sums_load(struct sums *sums, struct reader *reader, uint32_t symbol_limit);
// The moments, which follow apart.
void sums_save_moments(const struct sums *sums, struct writer *writer);
void sums_load_moments(struct sums *sums, struct reader *reader, uint32_t width);
