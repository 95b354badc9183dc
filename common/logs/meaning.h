// What a field of a structured line is for, by its name.
#pragma once

#include "common/logs/field_scan.h"
#include "common/logs/log_value.h"

enum field_role {
    FIELD_MESSAGE,
    FIELD_HOST,
    FIELD_PROGRAM,
    FIELD_LEVEL,
    FIELD_TIME,
    FIELD_PROCESS, // it may name a sequence: a request, a session or a process
    // A line has at most one of each role above: the field of the lowest rank.
    FIELD_ERROR,
    FIELD_OUTCOME, // it says what happened, as `status` does
    FIELD_OTHER,
    FIELD_METADATA, // the journal's own
};

struct meaning {
    uint64_t path; // the field's; 0 in an empty entry
    uint16_t rank;
    uint8_t role;
    uint8_t name_from, name_to; // the part of its path by which to call it
    unit_hint hint;
    bool is_key, names_event;
};

// Names recur from line to line, so what each means is kept. Zeroed, it is ready.
struct meanings {
    struct meaning *entries;
    size_t count;
};

void meanings_free(struct meanings *meanings);
size_t meanings_bytes(const struct meanings *meanings);
// `key_field` is always the same. In JSON, "a.b" also names the field "b" within "a".
const struct meaning *meaning_of(struct meanings *meanings, const struct field *field,
                                 struct span key_field);
// Appends the names of a field from `from` to `to`, with dots between them.
void field_append_path(const struct field *field, size_t from, size_t to, byte_array *text);
