// What `create` fixes about a model.
#pragma once

#include "common/base/archive.h"
#include "proto/codec/pack.h"
#include "proto/codec/request.h"

// The settings that are fields of `create`, with their defaults filled in. An absent text is
// empty, and an absent `idle` is 0.
#define SETTINGS(X)                                                                                \
    X(tokens, CHOICE)                                                                              \
    X(order, INT)                                                                                  \
    X(states, INT)                                                                                 \
    X(labelled, BOOL)                                                                              \
    X(smooth, BOOL)                                                                                \
    X(skip_unknown, BOOL)                                                                          \
    X(max_lag, INT)                                                                                \
    X(seed, INT)                                                                                   \
    X(persist, BOOL)                                                                               \
    X(half_life, INT)                                                                              \
    X(recency, REAL)                                                                               \
    X(watch, BOOL)                                                                                 \
    X(budget, REAL)                                                                                \
    X(key, TEXT)                                                                                   \
    X(key_field, TEXT)                                                                             \
    X(end_pattern, TEXT)                                                                           \
    X(idle, REAL)

// `states` counts those of a learned HMM only.
struct settings {
#define X(name, type) value_##type name;
    SETTINGS(X)
#undef X
    struct span given; // the HMM as `given_parse` encodes it; empty if there is none
};

// The result points into the request, and has no `given` yet.
bool settings_from_request(const struct request *request, struct settings *settings,
                           struct status *status);
// Makes the texts point into one new allocation, which is returned for free().
char *settings_own(struct settings *settings);
// The name of a setting in which they differ, or NULL.
const char *settings_difference(const struct settings *a, const struct settings *b);
void settings_pack(const struct settings *settings, struct map *map);

void settings_save(const struct settings *settings, struct writer *writer);
// The result points into the reader's input.
struct settings settings_load(struct reader *reader);
