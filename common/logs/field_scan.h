// Finds the fields of a line of JSON or logfmt, in one pass and without copying. It is lenient,
// since logs are: any bare word is a value, and a line may be cut short.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

enum { DEEPEST_FIELD = 12 };

struct field {
    struct span names[DEEPEST_FIELD]; // its path, from the outside in. Arrays add no name.
    unsigned depth;
    uint64_t path;     // a hash of those
    struct span value; // as written, without its quotes. An array of plain values is one value.
    bool quoted, escaped;
};

typedef void field_visitor(void *context, const struct field *field);

// Both give false if the line is not of their kind, perhaps after visiting some fields.
bool json_scan(struct span line, field_visitor *visit, void *context);
bool logfmt_scan(struct span line, field_visitor *visit, void *context);
// A quick test that turns away most lines that are neither.
bool may_have_fields(struct span line);

static inline struct span field_name(const struct field *field)
{
    return field->names[field->depth - 1];
}

// Appends the value without its escapes.
void field_append(const struct field *field, byte_array *text);
