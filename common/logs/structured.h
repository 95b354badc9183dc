// Lines made of named fields: JSON and logfmt. Each field goes to the message, or is the host,
// program, level or time, or is a value.
#pragma once

#include "common/logs/level.h"
#include "common/logs/meaning.h"

// Zeroed, it is ready. Its arrays are reused from line to line, and its spans point into those or
// into the line.
struct structured {
    struct span host, program, time, process, key; // each empty if the line has no such field
    enum level level;
    // What makes the template, as one clean line: the message, the text of any error, and then
    // " name=value" for the fields that say what happened.
    byte_array message;
    size_t prose_size; // of that, before those fields
    struct span rest;  // the message's lines after its first
    ARRAY(struct log_value) values;

    struct meanings meanings;
    byte_array outcomes, errors, decoded, scratch;
};

// It is ready again afterwards.
void structured_free(struct structured *structured);
size_t structured_bytes(const struct structured *structured);
// False if the line is not structured. `key_field` may be empty, and is always the same.
bool structured_parse(struct structured *structured, struct span line, struct span key_field);
