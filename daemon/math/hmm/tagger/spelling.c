#include "daemon/math/hmm/tagger/spelling.h"

#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

#include "common/base/rng.h"

enum { MAX_SHAPE = 4 };
enum { SEED_INITIAL = 1, SEED_SHAPE, SEED_LOWER, SEED_PREFIX };

static uint64_t hash_extend(uint64_t hash, ucs4_t character)
{
    return rng_next(&(struct rng){hash ^ (uint64_t)character << 32});
}

// Capitals, other letters and digits each make one kind. Any other character is its own.
static ucs4_t kind_of(ucs4_t character)
{
    if (uc_is_general_category_withtable(character, UC_CATEGORY_MASK_Lu | UC_CATEGORY_MASK_Lt))
        return 'A';
    if (uc_is_general_category_withtable(character, UC_CATEGORY_MASK_L | UC_CATEGORY_MASK_M))
        return 'a';
    return uc_is_general_category_withtable(character, UC_CATEGORY_MASK_N) ? '0' : character;
}

struct clues spelling_clues(struct span word)
{
    uint64_t initial = SEED_INITIAL, shape = SEED_SHAPE, lower = SEED_LOWER, prefix = SEED_PREFIX;
    ucs4_t tail[MAX_AFFIX], last_kind = 0;
    size_t length = 0, runs = 0;
    for (size_t at = 0; at < word.size; length++) {
        ucs4_t character;
        at += (size_t)u8_mbtouc(&character, (const uint8_t *)word.data + at, word.size - at);
        ucs4_t kind = kind_of(character);
        if (length == 0)
            initial = hash_extend(initial, kind);
        if (kind != last_kind && runs++ < MAX_SHAPE)
            shape = hash_extend(shape, kind);
        last_kind = kind;
        tail[length % MAX_AFFIX] = kind == 'A' ? uc_tolower(character) : character;
        lower = hash_extend(lower, tail[length % MAX_AFFIX]);
        if (length < MAX_AFFIX)
            prefix = hash_extend(prefix, tail[length]);
    }

    struct clues clues = {{initial, shape}, 2, prefix, lower};
    for (size_t back = 1; back <= MAX_AFFIX && back < length; back++) {
        shape = hash_extend(shape, tail[(length - back) % MAX_AFFIX]);
        clues.endings[clues.ending_count++] = shape;
    }
    return clues;
}
