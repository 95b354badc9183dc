// The parameters of a hidden Markov model, in two parts, so that inference need not know where
// emission probabilities come from: the hidden chain, and the evidence that an input gives.
#pragma once

#include "common/base/archive.h"
#include "common/base/symbol.h"
#include "daemon/kernel/kernel.h" // struct evidence
#include "daemon/math/hmm/family.h"

// Every vector over states has `stride` doubles, is zero past `states`, and lies in memory from
// `hmm_rows_new`.
struct hmm {
    uint32_t states, stride;
    double *start;
    double *transition; // row i is P(next state | state i); with `end[i]` it sums to 1
    double *end;        // NULL if the model says nothing of endings
    struct hmm_derived *derived;
};

uint32_t hmm_stride(uint32_t states);
// `rows` zeroed vectors over states, aligned for the kernels, for free().
double *hmm_rows_new(uint32_t states, size_t rows);

// Zeroed. Fill it in, and call `hmm_seal` before use and after every change. A sealed chain may
// be read by several threads.
struct hmm *hmm_new(uint32_t states, bool has_end);
void hmm_seal(struct hmm *hmm);
struct hmm *hmm_copy(const struct hmm *hmm);
void hmm_free(struct hmm *hmm);
size_t hmm_bytes(const struct hmm *hmm);

// A whole HMM, over a fixed alphabet or over numbers.
struct hmm_table {
    struct hmm *chain;
    uint32_t symbols;
    // symbols + 1 rows: row k is P(symbol k | state), and the last is that of an unknown symbol.
    double *emission;

    // For numbers, there are no symbols. Each state emits `width` numbers, which are independent.
    const struct family *family; // NULL for symbols
    uint32_t width;
    struct distribution *distributions; // `width` for each state
};

// Zeroed, and not yet sealed.
struct hmm_table *hmm_table_new(uint32_t states, uint32_t symbols, bool has_end);
// Makes a new table without symbols one for numbers, whose distributions are still to be filled in.
void hmm_table_use_numbers(struct hmm_table *table, const struct family *family, uint32_t width);
struct hmm_table *hmm_table_copy(const struct hmm_table *table);
// A copy whose state i is the state `order[i]` of `table`.
struct hmm_table *hmm_table_permuted(const struct hmm_table *table, const uint32_t *order);
void hmm_table_free(struct hmm_table *table);
size_t hmm_table_bytes(const struct hmm_table *table);
void hmm_table_save(const struct hmm_table *table, struct writer *writer);
// Sealed; NULL if the reader failed, as it does on numbers that are not probabilities.
struct hmm_table *hmm_table_load(struct reader *reader);
// The same for the rest of a table for numbers, which follows the above.
void hmm_table_save_numbers(const struct hmm_table *table, struct writer *writer);
void hmm_table_load_numbers(struct hmm_table *table, struct reader *reader);

// The densities of vectors of `width` numbers, for free(). If the table has another width, as one
// that has learned nothing does, every number counts as missing.
struct densities *hmm_densities(const struct hmm_table *table, uint32_t width);
