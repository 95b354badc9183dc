// The parts of an event that its template leaves out: each masked word, each name that may vary,
// what its header has besides the time, host, program and level, each field of a structured line,
// and the lines after its first.
#pragma once

#include <stdint.h>

#include "common/base/span.h"

enum unit {
    UNIT_TEXT,   // it is no number
    UNIT_DATE,   // a date or a moment, which is new sooner or later
    UNIT_NUMBER, // with no unit that is known
    UNIT_SECONDS,
    UNIT_BYTES,
    UNIT_PERCENT,
};

// A unit as a word or a name gives it. UNIT_HINT_NONE says nothing.
typedef uint8_t unit_hint;
enum { UNIT_HINT_NONE, UNIT_HINT_DATE };

struct log_value {
    // A hash, the same for this place in every event of the template, also after a restart. Not all
    // events have all slots: a word that is part of the template until another takes its place has
    // none before then. The fields of an array's items repeat theirs.
    uint32_t slot;
    unit_hint hint;
    struct span name; // the field's, or the word before it; may be empty
    struct span text;
};

struct quantity {
    enum unit unit;
    double number; // in that unit: "12ms", "12 ms" and "took_ms=12" are all 0.012
};

struct quantity log_value_quantity(const struct log_value *value);

// An event's values, which are found only when asked for. Zeroed, it has none.
struct log_values {
    const struct log_value *(*list)(void *context, size_t *count);
    void *context;
};

// They are valid as long as the event is, and until the next call.
static inline const struct log_value *log_values_list(struct log_values values, size_t *count)
{
    *count = 0;
    return values.list ? values.list(values.context, count) : NULL;
}

// For a word such as "ms".
unit_hint unit_hint_of_word(struct span word);
// For a name such as "took_ms", "sizeBytes" or "created_at".
unit_hint unit_hint_of_name(struct span name);
