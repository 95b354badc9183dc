// A request, checked against the command table.
#pragma once

#include "proto/codec/unpack.h"
#include "proto/table/ops.h"

typedef bool value_BOOL;
typedef int64_t value_INT;
typedef double value_REAL;
typedef int64_t value_CHOICE;
typedef struct span value_NAME;
typedef struct span value_TEXT;
typedef const msgpack_object *value_SYMBOL;
typedef const msgpack_object *value_ARRAY;
typedef const msgpack_object *value_MAP;
typedef const msgpack_object *value_ITEMS;
typedef const msgpack_object *value_CONTEXT;

// Each field is a member, which holds its default, or zero or "", unless it was given. Nil is not
// given. NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members follow the table
struct request {
    enum op op;
    const msgpack_object *id; // NULL if there is none
    bool given[FIELD_COUNT];
#define X(name, type, least, most) value_##type name;
    FIELDS(X)
#undef X
    char checkpoint_digits[DECIMAL_BYTES]; // the text of a `checkpoint` that came as an integer
};

#define GIVEN(request, name) ((request)->given[FIELD_##name])

// The request points into `map`. Its `id` is set even on failure. Internal ops need `trusted`.
bool request_parse(const msgpack_object *map, bool trusted, struct request *request,
                   struct status *status);
