// The parameters of a hidden Markov model, in two parts, so that inference need not know where
// emission probabilities come from: the hidden chain, and the evidence that an input gives.
#pragma once

#include "common/base/archive.h"
#include "common/base/symbol.h"
#include "daemon/kernel/kernel.h" // struct evidence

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

// A whole HMM over a fixed alphabet.
struct hmm_table {
    struct hmm *chain;
    uint32_t symbols;
    // symbols + 1 rows: row k is P(symbol k | state), and the last is that of an unknown symbol.
    double *emission;
};

// Zeroed, and not yet sealed.
struct hmm_table *hmm_table_new(uint32_t states, uint32_t symbols, bool has_end);
struct hmm_table *hmm_table_copy(const struct hmm_table *table);
void hmm_table_free(struct hmm_table *table);
size_t hmm_table_bytes(const struct hmm_table *table);
void hmm_table_save(const struct hmm_table *table, struct writer *writer);
// Sealed; NULL if the reader failed, as it does on numbers that are not probabilities.
struct hmm_table *hmm_table_load(struct reader *reader);
