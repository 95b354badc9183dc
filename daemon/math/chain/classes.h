// The communicating classes of a chain: the largest sets of states that all lead to each other.
#pragma once

#include "common/base/mem.h"
#include "daemon/math/chain/matrix.h"

struct chain_class {
    const uint32_t *states; // ascending
    uint32_t size;
    uint32_t period; // 0 for a lone state that cannot return
    bool closed;
};

struct classes {
    ARRAY(struct chain_class) list;
    uint32_t closed_count;
    uint32_t *states; // class by class
    uint32_t *place;  // of each state within its class
};

struct classes classes_find(const struct matrix *matrix);
void classes_free(struct classes *classes);
// The least common multiple over the closed classes, or INT64_MAX if that is less.
uint64_t classes_period(const struct classes *classes);
// The transitions within a class whose period is not 0, for matrix_free().
struct matrix *classes_block(const struct classes *classes, const struct chain_class *group,
                             const struct matrix *matrix);
