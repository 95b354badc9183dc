// A set of symbols that empties in time proportional to its size.
#pragma once

#include "common/base/symbol.h"

// A zeroed set is empty.
struct symbol_set {
    ARRAY(uint64_t) bits;
    id_array members;
};

// False if it was there.
static inline bool symbol_set_add(struct symbol_set *set, symbol_id id)
{
    ARRAY_EXTEND(set->bits, (size_t)id / 64 + 1);
    uint64_t *word = &set->bits.items[id / 64], bit = UINT64_C(1) << id % 64;
    if (*word & bit)
        return false;
    *word |= bit;
    ARRAY_PUSH(set->members, id);
    return true;
}

static inline void symbol_set_clear(struct symbol_set *set)
{
    ARRAY_EACH (id, set->members)
        set->bits.items[*id / 64] = 0;
    set->members.count = 0;
}

static inline void symbol_set_free(struct symbol_set *set)
{
    ARRAY_FREE(set->bits);
    ARRAY_FREE(set->members);
}
