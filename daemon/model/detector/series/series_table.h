// A bounded table of series by their keys. The model has one, and so has each stream.
#pragma once

#include "common/base/registry.h"
#include "daemon/model/detector/series/series_detectors.h"

enum { MOST_SERIES = 8192 };

// The start of each entry.
struct series {
    uint64_t key;
    uint64_t source; // the key of its program; 0 for a host or the log
    symbol_id id;    // of a line that has one; otherwise SYMBOL_UNKNOWN
    uint64_t weight; // its events, halved whenever the table is full
    double_array states[SERIES_DETECTOR_COUNT];
    uint32_t number; // in the registry
};

// Zeroed, it is empty. It owns its entries.
struct series_table {
    struct registry entries;
    size_t bytes;     // of the entries. Whoever grows one adds to it.
    uint64_t changes; // rises when pointers to entries, or their absence, may no longer hold
};

// A key's low bits are clear, so that a signature can be a key and a detector's index.
enum { KEY_SPARE_BITS = 3 };
uint64_t series_key(uint64_t within, struct span name);
uint64_t line_key(uint64_t source, uint64_t template);

void *series_find(const struct series_table *table, uint64_t key);
// Takes an entry of `size` bytes from the heap.
void series_add(struct series_table *table, struct series *series, size_t size);
// Frees the states, and takes it out. The caller frees the rest.
void series_remove(struct series_table *table, struct series *series, size_t size);
// To make room, the lighter half goes: those with no more than the weight that this returns. It
// halves all weights first.
uint64_t series_halve_weights(struct series_table *table);
size_t series_table_bytes(const struct series_table *table);
// With states of its own.
struct series series_copy(const struct series *series);
void series_free_states(struct series *series);
// Lengthens a state with zeros to at least that size.
void state_extend(double_array *state, size_t bytes);

void series_save(const struct series *series, struct writer *writer);
// Fails if the table has its key already.
void series_load(struct series *series, const struct series_table *table, struct reader *reader);
void state_save(const double_array *state, struct writer *writer);
void state_load(double_array *state, struct reader *reader);
// Fails unless it is far from overflow.
double read_moderate(struct reader *reader);
