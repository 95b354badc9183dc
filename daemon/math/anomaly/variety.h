// The values of a field, for as long as they are few. Zeroed, it has seen nothing.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_VARIETY = 12 };

struct variety {
    double grew;                     // for its user: when it last had a new value
    double hashes[MOST_VARIETY + 1]; // 0 from the first free place on
};

// Once it has had more than MOST_VARIETY values, it is of no more use.
static inline bool variety_is_few(const struct variety *variety)
{
    return variety->hashes[MOST_VARIETY] == 0;
}

static inline double variety_key(uint64_t hash)
{
    return (double)(int64_t)(hash >> 12 | 1);
}

// The value's place, or else the first free one, which is also how many values there are.
static inline int variety_place(const struct variety *variety, uint64_t hash)
{
    int at = 0;
    while (at < MOST_VARIETY && variety->hashes[at] != 0 &&
           variety->hashes[at] != variety_key(hash))
        at++;
    return at;
}

static inline bool variety_has(const struct variety *variety, uint64_t hash)
{
    return variety->hashes[variety_place(variety, hash)] == variety_key(hash);
}

static inline void variety_learn(struct variety *variety, int place, uint64_t hash)
{
    variety->hashes[place] = variety_key(hash);
}
