// What `create` fixes about a model.
#pragma once

#include "common/base/archive.h"
#include "daemon/math/hmm/family.h"
#include "proto/table/fields.h"

// The settings that are fields of `create`. A stored model that lacks one gets zero, never the
// present default, so the zero of a new setting must mean what models did before it.
#define SETTINGS(X)                                                                                \
    X(tokens, int64_t)                                                                             \
    X(emission, int64_t)                                                                           \
    X(order, int64_t)                                                                              \
    X(states, int64_t)                                                                             \
    X(labelled, bool)                                                                              \
    X(smooth, bool)                                                                                \
    X(skip_unknown, bool)                                                                          \
    X(max_lag, int64_t)                                                                            \
    X(seed, int64_t)                                                                               \
    X(persist, bool)                                                                               \
    X(half_life, int64_t)                                                                          \
    X(recency, double)                                                                             \
    X(watch, bool)                                                                                 \
    X(budget, double)                                                                              \
    X(key, struct span)                                                                            \
    X(key_field, struct span)                                                                      \
    X(end_pattern, struct span)                                                                    \
    X(idle, double)

// All defaults are filled in. `states` counts those of a learned HMM only. An absent text is empty,
// and an absent `idle` is 0.
struct settings {
#define X(name, type) type name;
    SETTINGS(X)
#undef X
    struct span given; // the HMM as `named_hmm_save` writes it; empty if there is none
};

// Where a setting is in the struct.
struct setting {
    enum field field;
    size_t offset, size;
};

// The one at this index, or NULL past the last.
const struct setting *setting_at(size_t index);
// NULL if there is none of that name.
const struct setting *setting_named(struct span name);
const void *setting_value(const struct setting *setting, const struct settings *settings);
// Reads the value of one setting, and checks its range. A text points into the reader's input.
void setting_load(const struct setting *setting, struct settings *settings, struct reader *reader);

// Makes the texts point into one new allocation, which is returned for free().
char *settings_own(struct settings *settings);
// How the HMM emits numbers; NULL for a model of symbols.
const struct family *settings_family(const struct settings *settings);
// The name of a setting in which they differ, or NULL.
const char *settings_difference(const struct settings *a, const struct settings *b);
// Whether a model can be made from settings that were loaded.
bool settings_valid(const struct settings *settings);

// By name, so that settings can be added and their order changed.
void settings_save(const struct settings *settings, struct writer *writer);
struct settings settings_load(struct reader *reader);
