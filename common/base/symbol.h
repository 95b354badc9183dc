// Symbols as numbers: a vocabulary gives them out from 0, and a few at the top are reserved.
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

typedef uint32_t symbol_id;
typedef ARRAY(symbol_id) id_array;

#define SYMBOL_UNKNOWN UINT32_MAX       // not in the vocabulary
#define SYMBOL_END (UINT32_MAX - 1)     // the end of a sequence
#define SYMBOL_MISSING (UINT32_MAX - 2) // an observation that was not made

// A renumbering: symbol `id` becomes `to[id]`, which is SYMBOL_UNKNOWN if it is dropped.
struct symbol_map {
    const symbol_id *to;
    size_t count;
};

static inline symbol_id symbol_mapped(struct symbol_map map, symbol_id id)
{
    return id < map.count ? map.to[id] : SYMBOL_UNKNOWN;
}
