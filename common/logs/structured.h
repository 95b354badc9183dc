// Lines made of named fields: JSON, the journal's JSON, and logfmt.
#pragma once

#include "common/base/vocab.h"
#include "common/logs/keywords.h"

enum part { PART_MESSAGE, PART_HOST, PART_PROGRAM, PART_LEVEL, PART_TIME, PART_KEY, PART_COUNT };

struct meaning {
    enum { MEANS_PART, MEANS_OUTCOME, MEANS_ERROR, MEANS_OTHER } kind;
    enum part part;
    unsigned rank;
};

// Zeroed, it is ready. Its arrays are reused from line to line.
struct structured {
    byte_array parts[PART_COUNT]; // empty where the line has no such field
    unsigned ranks[PART_COUNT];   // of the field that gave each part; the lowest wins
    byte_array outcomes, others;  // " name=value" for fields that say what happened, and the rest
    byte_array scratch;
    enum level level;
    bool journal;
    // Names recur from line to line, so what each means is kept.
    struct vocab *names;
    ARRAY(struct meaning) meanings;
};

// It is ready again afterwards.
void structured_free(struct structured *structured);
// False if the line is not structured. Otherwise the message is all that belongs in its template.
// `key_field` may be empty; in JSON, "a.b" also names the field "b" within "a".
bool structured_parse(struct structured *structured, struct span line, struct span key_field);
