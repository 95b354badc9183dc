// The command table. It drives validation, the command line's options and help, the completions
// and the reference pages.
#pragma once

#include "common/base/span.h"
#include "proto/table/fields.h"

// `tick`, `fade`, `adopt` and `skip` are the engine's own: they record what depends on timing.
// clang-format off
#define OPS(X)                                                                                     \
    X(ping) X(create) X(drop) X(list) X(info) X(stats)                                             \
    X(observe) X(release) X(producer) X(forget)                                                    \
    X(alerts) X(configure)                                                                         \
    X(predict) X(suggest) X(generate) X(score) X(decode) X(expect)                                 \
    X(counts) X(templates) X(parameters) X(fit) X(chain)                                           \
    X(export) X(import) X(merge) X(upload) X(download)                                             \
    X(tick) X(fade) X(adopt) X(skip)
// clang-format on

enum op {
#define X(name) OP_##name,
    OPS(X)
#undef X
        OP_COUNT
};

enum need {
    NEED_OPTIONAL,  // with no fixed default; `help` says what happens without it
    NEED_DEFAULTED, // to `fallback`
    NEED_REQUIRED,
};

// A field as one op takes it.
struct param {
    enum field field;
    enum need need;
    double fallback;
    const char *help;
};

struct op_spec {
    const char *name;
    const char *help;
    const char *reply;
    const struct param *params; // ends at one whose `help` is NULL
    bool large;                 // may pass MAX_REQUEST_BYTES, by way of `upload`
    bool query;                 // it only answers, or fits, and is given up if its client goes
    bool internal;              // clients cannot send it
};

extern const struct op_spec op_specs[OP_COUNT];

// OP_COUNT if there is none of that name.
enum op op_find(struct span name);
// NULL if the op takes no field of that name.
const struct param *op_param(enum op op, struct span name);
