#include "client/cli/feed/echo.h"

static msgpack_object_array array_of(const nextsym_value *reply, const char *key)
{
    const nextsym_value *value = nextsym_get(reply, key);
    return nextsym_type_of(value) == NEXTSYM_ARRAY ? value_object(value)->via.array
                                                   : (msgpack_object_array){0};
}

struct echo echo_begin(const struct batch *batch, const nextsym_value *reply)
{
    return (struct echo){.symbols = array_of(reply, "symbols"),
                         .ends = array_of(reply, "ends"),
                         .ids = array_of(reply, "ids"),
                         .lines = array_of(reply, "lines"),
                         .line_base = batch->line_base};
}

bool echo_next(struct echo *echo)
{
    uint32_t at = echo->next_symbol;
    echo->symbol = NULL;
    if (echo->next_end < echo->ends.size && echo->ends.ptr[echo->next_end].via.u64 <= at) {
        echo->next_end++;
        return true;
    }
    if (at == echo->symbols.size)
        return false;
    echo->next_symbol++;
    echo->symbol = object_value(&echo->symbols.ptr[at]);
    if (at < echo->ids.size && at < echo->lines.size) {
        echo->id = object_value(&echo->ids.ptr[at]);
        echo->line = echo->line_base + echo->lines.ptr[at].via.u64;
    }
    return true;
}
