// Every field of a request, with its type and range. ops.c says which ops take it, and why.
#pragma once

#include <stddef.h>

#include "common/base/bounds.h"
#include "common/base/choices.h"

enum field_type {
    TYPE_BOOL,
    TYPE_INT,
    TYPE_REAL,
    TYPE_CHOICE,  // one of the field's `choices`, read as its index
    TYPE_NAME,    // UTF-8 without control characters
    TYPE_TEXT,    // str or bin
    TYPE_SYMBOL,  // str, bin or an integer
    TYPE_ARRAY,   // its handler checks the items
    TYPE_MAP,     // likewise
    TYPE_ITEMS,   // an array that may be packed
    TYPE_CONTEXT, // that, or text
};

// X(name, type, least, most): the range bounds a number, or the bytes of a name or text.
#define FIELDS(X)                                                                                  \
    X(model, NAME, 1, MAX_NAME_BYTES)                                                              \
    X(tokens, CHOICE, 0, 0)                                                                        \
    X(emission, CHOICE, 0, 0)                                                                      \
    X(order, INT, 1, MAX_ORDER)                                                                    \
    X(states, INT, 0, MAX_LEARNED_STATES)                                                          \
    X(labelled, BOOL, 0, 0)                                                                        \
    X(hmm, MAP, 0, 0)                                                                              \
    X(smooth, BOOL, 0, 0)                                                                          \
    X(skip_unknown, BOOL, 0, 0)                                                                    \
    X(max_lag, INT, 0, MAX_LAG)                                                                    \
    X(seed, INT, -0x1p63, 0x1p64)                                                                  \
    X(persist, BOOL, 0, 0)                                                                         \
    X(half_life, INT, 0, 0x1p53)                                                                   \
    X(recency, REAL, 0, 1)                                                                         \
    X(watch, BOOL, 0, 0)                                                                           \
    X(budget, REAL, 1e-6, 0.5)                                                                     \
    X(key, TEXT, 1, 4096)                                                                          \
    X(key_field, TEXT, 1, MAX_NAME_BYTES)                                                          \
    X(end_pattern, TEXT, 1, 4096)                                                                  \
    X(idle, REAL, 0.001, 1e9)                                                                      \
    X(missing_ok, BOOL, 0, 0)                                                                      \
    X(symbols, ITEMS, 0, 0)                                                                        \
    X(values, ITEMS, 0, 0)                                                                         \
    X(text, TEXT, 0, MAX_TRANSFER_BYTES)                                                           \
    X(stream, NAME, 1, MAX_NAME_BYTES)                                                             \
    X(lengths, ITEMS, 0, 0)                                                                        \
    X(keys, ARRAY, 0, 0)                                                                           \
    X(lines, ITEMS, 0, 0)                                                                          \
    X(times, ARRAY, 0, 0)                                                                          \
    X(names, ARRAY, 0, 0)                                                                          \
    X(sequence, TEXT, 1, MAX_SYMBOL_BYTES)                                                         \
    X(labels, ITEMS, 0, 0)                                                                         \
    X(erase, INT, 0, MAX_SYMBOL_BYTES)                                                             \
    X(end, BOOL, 0, 0)                                                                             \
    X(flush, BOOL, 0, 0)                                                                           \
    X(learn, BOOL, 0, 0)                                                                           \
    X(sync, BOOL, 0, 0)                                                                            \
    X(producer, NAME, 1, MAX_NAME_BYTES)                                                           \
    X(seq, INT, 1, 0x1p62)                                                                         \
    X(checkpoint, TEXT, 0, MAX_CHECKPOINT_BYTES)                                                   \
    X(echo, BOOL, 0, 0)                                                                            \
    X(numbers, BOOL, 0, 0)                                                                         \
    X(score, BOOL, 0, 0)                                                                           \
    X(totals, BOOL, 0, 0)                                                                          \
    X(decode, BOOL, 0, 0)                                                                          \
    X(predict, INT, 0, MAX_RESULTS)                                                                \
    X(using, CHOICE, 0, 0)                                                                         \
    X(all, BOOL, 0, 0)                                                                             \
    X(exact, BOOL, 0, 0)                                                                           \
    X(train, BOOL, 0, 0)                                                                           \
    X(accept, BOOL, 0, 0)                                                                          \
    X(ignore, TEXT, 1, 4096)                                                                       \
    X(mute, TEXT, 1, 4096)                                                                         \
    X(unmute, TEXT, 1, 4096)                                                                       \
    X(number, INT, 1, 0x1p62)                                                                      \
    X(after, INT, 0, 0x1p62)                                                                       \
    X(since, REAL, -1e12, 1e12)                                                                    \
    X(severity, CHOICE, 0, 0)                                                                      \
    X(context, CONTEXT, 0, 0)                                                                      \
    X(partial, BOOL, 0, 0)                                                                         \
    X(recent, NAME, 1, MAX_NAME_BYTES)                                                             \
    X(start, MAP, 0, 0)                                                                            \
    X(k, INT, 0, MAX_RESULTS)                                                                      \
    X(steps, INT, 1, MAX_STEPS)                                                                    \
    X(prefix, TEXT, 0, MAX_SYMBOL_BYTES)                                                           \
    X(loose, BOOL, 0, 0)                                                                           \
    X(place, INT, 0, UINT32_MAX)                                                                   \
    X(length, INT, 0, MAX_RESULTS)                                                                 \
    X(temperature, REAL, 0, 100)                                                                   \
    X(join, BOOL, 0, 0)                                                                            \
    X(best, INT, 1, MAX_PATHS)                                                                     \
    X(packed, BOOL, 0, 0)                                                                          \
    X(posterior, BOOL, 0, 0)                                                                       \
    X(forward, TEXT, 1, MAX_SYMBOL_BYTES)                                                          \
    X(backward, TEXT, 1, MAX_SYMBOL_BYTES)                                                         \
    X(checkpoints, BOOL, 0, 0)                                                                     \
    X(symbol, SYMBOL, 0, 0)                                                                        \
    X(sequences, ARRAY, 0, 0)                                                                      \
    X(iterations, INT, 1, MAX_ITERATIONS)                                                          \
    X(tolerance, REAL, 0, 1e9)                                                                     \
    X(restart, BOOL, 0, 0)                                                                         \
    X(edges, INT, 0, MAX_RESULTS)                                                                  \
    X(format, CHOICE, 0, 0)                                                                        \
    X(data, TEXT, 0, MAX_TRANSFER_BYTES)                                                           \
    X(transfer, NAME, 1, MAX_NAME_BYTES)                                                           \
    X(offset, INT, 0, MAX_TRANSFER_BYTES)                                                          \
    X(size, INT, 1, MAX_TRANSFER_BYTES)

enum field {
#define X(name, type, least, most) FIELD_##name,
    FIELDS(X)
#undef X
        FIELD_COUNT
};

struct field_spec {
    const char *name;
    size_t name_size;
    enum field_type type;
    double least, most;
};

extern const struct field_spec field_specs[FIELD_COUNT];

// The spellings of a TYPE_CHOICE field, ending in NULL.
const char *const *field_choices(enum field field);
